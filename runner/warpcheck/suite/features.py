"""The feature table: what the vendors' manuals promise. The compiler under test is never asked."""

from functools import cache

from warpcheck.errors import SetupError, unknown
from warpcheck.files import read_toml
from warpcheck.paths import COMPILERS
from warpcheck.toolchains.condition import Condition, missing_back_end
from warpcheck.toolchains.config import Config


class Feature(Condition):
    source: str
    build_only: str | None = None  # why no executor runs it


@cache
def features() -> dict[str, Feature]:
    table: dict[str, Feature] = {}
    for path in sorted((COMPILERS / "features").glob("*.toml")):
        for name, feature in read_toml(path, dict[str, Feature]).items():
            if table.setdefault(name, feature) is not feature:
                raise SetupError(f"{path}: the feature {name} is defined twice")
    return table


def _feature(name: str) -> Feature:
    if name not in features():
        raise unknown("feature", name, features())
    return features()[name]


@cache
def why_unsupported(config: Config, names: tuple[str, ...]) -> str | None:
    lacks = ((name, _feature(name).unmet(config)) for name in names)
    return missing_back_end(config) or next((f"feature {name} needs {lack}" for name, lack in lacks if lack), None)


def why_build_only(names: tuple[str, ...]) -> str | None:
    return next((reason for name in names if (reason := _feature(name).build_only)), None)
