"""The features that REQUIRES, UNSUPPORTED, XFAIL and %if can name, for one configuration."""

import re
from collections.abc import Iterator
from functools import cache

from lit.BooleanExpression import BooleanExpression
from packaging.version import Version

from warpcheck.programs.directives import Directives
from warpcheck.suite.features import features, why_unsupported
from warpcheck.toolchains.arch import capability_of
from warpcheck.toolchains.config import Config

_OLDEST_CAPABILITY = 30


def _of_release(name: str, version: Version) -> Iterator[str]:
    """clang, clang-19, clang-19.1, and clang-17+ or clang-18.1+ for each release up to this one."""
    yield from (name, f"{name}-{version.major}", f"{name}-{version.major}.{version.minor}")
    for major in range(version.major + 1):
        yield f"{name}-{major}+"
        yield from (
            f"{name}-{major}.{minor}+" for minor in range(10) if (major, minor) <= (version.major, version.minor)
        )


def _of_architecture(arch: str) -> Iterator[str]:
    """sm_90a, sm_90, and sm_80+ for each capability up to this one. Each may be spelled SM_90, sm90 or 9.0 too."""
    yield arch
    if capability := capability_of(arch):
        names = [arch, f"sm_{capability}", *(f"sm_{older}+" for older in range(_OLDEST_CAPABILITY, capability + 1))]
        for name in names:
            yield from (name, name.upper(), name.replace("_", ""), re.sub(r"sm_(\d+)(\d)", r"\1.\2", name))


@cache
def lit_features(config: Config) -> frozenset[str]:
    chain = config.toolchain
    return frozenset(
        {
            *_of_release(config.family.name, chain.compiler.version),
            *_of_release("cuda", chain.toolkit.version),
            *(_of_release("cutlass", chain.cutlass.version) if chain.cutlass else ()),
            *_of_architecture(config.arch),
            *config.flags,
            chain.std,
            *(name for name in features() if not why_unsupported(config, (name,))),
        }
    )


def _holds(expression: str, config: Config) -> bool:
    return expression == "*" or bool(BooleanExpression.evaluate(expression, lit_features(config)))


def why_ruled_out(directives: Directives, config: Config) -> str | None:
    if reason := why_unsupported(config, ("cuda",)):
        return reason
    reasons = [
        *(f"REQUIRES: {expression}" for expression in directives.requires if not _holds(expression, config)),
        *(f"UNSUPPORTED: {expression}" for expression in directives.unsupported if _holds(expression, config)),
    ]
    return f"the test says {reasons[0]}" if reasons else None


def is_expected_to_fail(directives: Directives, config: Config) -> bool:
    return any(_holds(expression, config) for expression in directives.xfail)
