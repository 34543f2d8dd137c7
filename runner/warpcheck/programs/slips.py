"""lit passes over a keyword that it does not know, and takes an unknown feature for false, so a slip would silently
drop a check or a whole test. Here a word that is nearly one of ours is refused, and any other is left alone."""

import re
from collections.abc import Collection

from warpcheck.errors import nearest, unknown
from warpcheck.suite.features import features
from warpcheck.toolchains.condition import architectures
from warpcheck.toolchains.family import families

_KEYWORD_LIKENESS = 0.85
_FEATURE_LIKENESS = 0.8


def refuse_mistyped_keywords(source: str, keywords: Collection[str]) -> None:
    for typed in re.findall(r"^\W*([A-Z][A-Z_-]+ ?:)", source.partition("END.")[0], re.MULTILINE):
        for_filecheck = "FileCheck" in source and typed.startswith("CHECK")
        if typed not in keywords and not for_filecheck and nearest(typed, keywords, _KEYWORD_LIKENESS):
            raise unknown("directive", typed, keywords)


def refuse_mistyped_features(expression: str) -> None:
    flag_sets = (name for family in families().values() for name in family.flags)
    ours = [*families(), "cuda", "cutlass", *flag_sets, *features()]
    for word in re.findall(r"[\w.+=-]+", re.sub(r"\S*{{.*?}}\S*", "", expression)):  # less lit's patterns
        if re.match(r"sm_?\d", word, re.IGNORECASE) and not re.fullmatch(r"(sm_?|SM_)\d\d+[afAF+]?", word):
            raise unknown("architecture", word, architectures())
        name = re.sub(r"-[\d.]+\+?$", "", word)
        if name not in ours and nearest(name, ours, _FEATURE_LIKENESS):
            raise unknown("feature", word, ours)
