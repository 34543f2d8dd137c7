"""Pairs the configurations of two runs. The usual purpose is to compare two compilers, so a pair may differ in its
toolchain, but never in its architecture or flags. The closest pairs are made first."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from warpcheck.results import ConfigRecord

_VERSION = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")

Likeness = Callable[[ConfigRecord], Hashable]


def _target(config: ConfigRecord) -> tuple[str, ...]:
    """Where a file gives only an id, that is taken to read TOOLCHAIN/ARCH/FLAGS."""
    arch, _, flags = config.id.partition("/")[2].partition("/")
    return config.arch or arch, *sorted((config.flags or flags).split("+"))


def _family(config: ConfigRecord) -> str:
    return config.compiler or _VERSION.split(config.id.partition("/")[0])[0].rstrip("-@")


def _newest_first(configs: Iterable[ConfigRecord]) -> list[ConfigRecord]:
    return sorted(configs, key=lambda config: [int(number) for number in re.findall(r"\d+", config.id)], reverse=True)


_CLOSEST_FIRST: tuple[Likeness, ...] = (
    lambda config: (config.id, config.cutlass),
    lambda config: config.id,
    lambda config: (_family(config), config.version, config.cutlass),
    lambda config: (_VERSION.sub("", config.id), config.cuda, config.cutlass),
    lambda config: (_VERSION.sub("", config.id), config.cutlass),
    lambda config: _VERSION.sub("", config.id),
    _family,
)


def line_up(old: Sequence[ConfigRecord], new: Sequence[ConfigRecord]) -> dict[str, str]:
    """Maps the id of each new configuration that has a counterpart to the id of that."""
    # One family stands in for another only where none stayed. Otherwise a dropped compiler would go unnoticed.
    replaced = {_family(config) for config in old}.isdisjoint(map(_family, new))
    pairs: dict[str, str] = {}
    for likeness in (*_CLOSEST_FIRST, *([_target] if replaced else [])):
        waiting: defaultdict[Hashable, list[str]] = defaultdict(list)
        for config in _newest_first(config for config in old if config.id not in pairs.values()):
            waiting[_target(config), likeness(config)].append(config.id)
        for config in _newest_first(config for config in new if config.id not in pairs):
            if candidates := waiting[_target(config), likeness(config)]:
                pairs[config.id] = candidates.pop(0)
    return pairs
