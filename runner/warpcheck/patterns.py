"""The regular expressions that users write for case names and diagnostics, and what they may have meant by one."""

import re
from collections.abc import Sequence

from warpcheck.errors import SetupError, nearest

_WORD = re.compile(r"(?<![\\\w])\w{2,}")
_LIKENESS = 0.7


def compile_pattern(text: str) -> re.Pattern[str]:
    if found := re.search(r"\[\[:\w+:\]", text):  # Python would take it for a set of those letters
        raise SetupError(f"{text!r} holds the POSIX class {found[0][1:]}: write a range such as [a-z], or \\w or \\d")
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        as_glob = f"; did you mean {text.replace('*', '.*')!r}?" if text.startswith("*") else ""
        raise SetupError(f"{text!r} is no regular expression: {error}{as_glob}") from None


def mended(pattern: re.Pattern[str], names: Sequence[str]) -> str | None:
    """For a pattern that matches none of the names: one that does, with the nearest word in place of each stray."""
    everything = "\n".join(names)
    words = dict.fromkeys(re.findall(r"\w+", everything) + re.findall(r"[^\W_]+", everything))

    def known(word: re.Match[str]) -> str:
        return word[0] if word[0] in words else nearest(word[0], words, _LIKENESS) or word[0]

    text = _WORD.sub(known, pattern.pattern)
    try:
        return text if any(map(re.compile(text).search, names)) else None
    except re.error:  # the word was part of its syntax
        return None
