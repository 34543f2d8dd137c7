"""A condition on configurations: the common part of an architecture, a feature and a known issue."""

import re
from functools import cache
from typing import Annotated

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator

from warpcheck.errors import SetupError, unknown
from warpcheck.files import Strings, Table, read_toml
from warpcheck.paths import COMPILERS
from warpcheck.toolchains import arch as arch_names
from warpcheck.toolchains.config import Config
from warpcheck.toolchains.family import families, parse_flags
from warpcheck.toolchains.fetch import VERSION


@cache
def _version_range(text: str) -> SpecifierSet:
    """As for Python packages, but a bare `19` or `12.9` stands for that whole release."""
    parts = [re.sub(r"^(==|@)?([\d.]+)$", r"==\2.*", part) for part in text.replace(" ", "").split(",")]
    try:
        return SpecifierSet(",".join(parts))
    except InvalidSpecifier:
        raise SetupError(f"{text!r} is no range of versions: write 19, <20 or >=12.4,<13") from None


def _in_range(version: Version, text: str) -> bool:
    """Only the digits that a bound gives count, so 19.1.7 is within `<=19`."""
    return all(
        bound.contains(".".join(map(str, version.release[: bound.version.removesuffix(".*").count(".") + 1])))
        for bound in _version_range(text)
    )


def _split_compiler(text: str) -> tuple[str, str]:
    name, versions = re.split(r"(?=[\s<>=!@])|$", text.strip(), maxsplit=1)
    if name not in families():
        raise unknown("compiler", name, families())
    return name, versions


def _check_versions(text: str) -> str:
    _version_range(text)
    return text


def _check_one_version(text: str) -> str:
    if not VERSION.fullmatch(text):
        raise SetupError(f"{text!r} is no version: write one such as 8.4, which stands for the later ones too")
    return text


def _check_compilers(texts: list[str]) -> list[str]:
    for text in texts:
        _version_range(_split_compiler(text)[1])
    return texts


Versions = Annotated[str, AfterValidator(_check_versions)]
FlagSets = Annotated[Strings, AfterValidator(lambda texts: ["+".join(parse_flags(text)) for text in texts])]


def _has_any(config: Config, flag_sets: list[str]) -> bool:
    return any(set(names.split("+")) <= set(config.flags) for names in flag_sets)


class Condition(Table):
    """Every key that is given must hold. A list holds if any of its items does."""

    compiler: Annotated[Strings, AfterValidator(_check_compilers)] = []
    arch: Annotated[Strings, AfterValidator(lambda patterns: list(map(arch_names.check_pattern, patterns)))] = []
    flags: FlagSets = []
    without_flags: FlagSets = []  # none of these may hold
    cuda: Versions | None = None
    ptxas: Versions | None = None  # the toolkit's, unless --ptxas names another
    cutlass: Versions | None = None
    ptx: Annotated[str, AfterValidator(_check_one_version)] | None = (
        None  # the least that the compiler must be able to declare
    )

    def unmet(self, config: Config) -> str | None:
        """What the configuration lacks, to follow the word "needs"."""
        chain = config.toolchain
        if self.arch and not any(arch_names.matches(config.arch, pattern) for pattern in self.arch):
            return " or ".join(self.arch)
        if self.compiler and not any(
            name == config.family.name and _in_range(chain.compiler.version, versions)
            for name, versions in map(_split_compiler, self.compiler)
        ):
            return " or ".join(self.compiler)
        if self.cuda and not (chain.cuda_version and _in_range(chain.cuda_version, self.cuda)):
            return f"CUDA {self.cuda}"
        if self.ptxas and not (chain.ptxas_version and _in_range(chain.ptxas_version, self.ptxas)):
            return f"ptxas {self.ptxas}"
        if self.ptx and chain.ptx_version < Version(self.ptx):
            return f"PTX {self.ptx}, and this toolchain declares at most {chain.ptx_version}"
        if self.cutlass is not None and not (chain.cutlass and _in_range(chain.cutlass.version, self.cutlass)):
            return f"CUTLASS {self.cutlass}".strip() + " (--cutlass)"
        if self.flags and not _has_any(config, self.flags):
            return " or ".join(self.flags)
        if _has_any(config, self.without_flags):
            return "a build without " + " or ".join(self.without_flags)
        return None


@cache
def architectures() -> dict[str, Condition]:
    return read_toml(COMPILERS / "architectures.toml", dict[str, Condition])


def missing_back_end(config: Config) -> str | None:
    lack = config.toolchain.lack or architectures()[config.arch].unmet(config)
    return lack and f"architecture {config.arch} needs {lack}"
