"""Reads a compile line as the compiler's driver does. A suite kernel's compile stops at PTX, so warpcheck itself must
tell ptxas what the driver would have. The family's file holds the rules, and a test holds them to the real drivers."""

import re
from collections.abc import Iterable, Iterator

from warpcheck.toolchains.family import Family


def _with_values_joined(family: Family, words: Iterable[str]) -> Iterator[str]:
    """`--ftz true` becomes `--ftz=true`, and the -O0 in `-Xcuda-ptxas -O0` is not taken for the compiler's own."""
    rest = iter(words)
    for word in rest:
        yield f"{word}={next(rest, '')}" if word in (*family.assembler_options, *family.valued_options) else word


def options_in_force(family: Family, words: Iterable[str]) -> list[str]:
    """Leaves out each option that a later one overrides."""
    options = list(_with_values_joined(family, words))
    for pattern in family.overriding_options:
        rivals = [index for index, option in enumerate(options) if re.fullmatch(pattern, option)]
        options = [option for index, option in enumerate(options) if index not in rivals[:-1]]
    return options


def _find(pattern: str, options: list[str]) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, option) for option in options)), None)


def _implied(family: Family, options: list[str]) -> Iterator[str]:
    for rules in family.assembler_rules.values():
        for rule in rules:
            found = [match for pattern in rule.given if (match := _find(pattern, options))]
            if len(found) == len(rule.given):
                yield from map(found[0].expand, rule.adds)
                break


def _passed_on(family: Family, options: list[str]) -> Iterator[str]:
    for name, _, value in (option.partition("=") for option in options):
        if name in family.assembler_options:
            yield from value.split(",") if family.splits_at_commas else [value]


def assembler_arguments(family: Family, options: list[str]) -> list[str]:
    return [*_implied(family, options), *_passed_on(family, options)]
