"""Thins a product of configurations until each pair of values still meets, but few meet twice."""

from itertools import combinations

from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.config import Config


def _pairs(config: Config) -> set[tuple[object, object]]:
    return set(combinations((config.toolchain, config.arch, config.flags), 2))


def cover_pairs(configs: list[Config]) -> list[Config]:
    """Greedy, and so the same on every run. A pair counts only in a configuration that can be built."""
    pairs = {config.id: _pairs(config) for config in configs if not missing_back_end(config)}
    chosen, unmet = set(), set().union(*pairs.values())
    while unmet:
        best = max(pairs, key=lambda name: len(pairs[name] & unmet))
        chosen.add(best)
        unmet -= pairs[best]
    return [config for config in configs if config.id in chosen] or configs
