"""A configuration is one toolchain, architecture and set of flags. It spells out every command line."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from packaging.version import Version

from warpcheck.errors import SetupError
from warpcheck.files import read_toml
from warpcheck.paths import COMPILERS, KERNELS
from warpcheck.results import ConfigRecord
from warpcheck.toolchains.arch import wave_size
from warpcheck.toolchains.compiler import Compiler
from warpcheck.toolchains.driver_options import assembler_arguments, options_in_force
from warpcheck.toolchains.family import Family, FlagSet
from warpcheck.toolchains.libraries import Cutlass, Toolkit


@cache
def _toolkit_ptx() -> dict[str, str]:
    return read_toml(COMPILERS / "ptx-versions.toml", dict[str, str])


def _newest_ptx(table: dict[str, str], version: Version) -> Version:
    return max((Version(ptx) for release, ptx in table.items() if Version(release) <= version), default=Version("0"))


@dataclass(frozen=True)
class Toolchain:
    compiler: Compiler
    toolkit: Toolkit
    cutlass: Cutlass | None = None
    host_compiler: Path | None = None
    stdlib: str | None = None
    std: str = "c++17"
    extra_flags: tuple[str, ...] = ()
    lack: str | None = None  # why it can build for none of its target's architectures, to follow the word "needs"

    @property
    def cuda_version(self) -> Version | None:
        return self.toolkit.version if self.compiler.family.target == "nvidia" and not self.lack else None

    @property
    def ptxas_version(self) -> Version | None:
        return self.toolkit.other_ptxas.version if self.toolkit.other_ptxas else self.cuda_version

    @property
    def ptx_version(self) -> Version:
        """The version that the emitted PTX can declare, which limits inline PTX too."""
        family = self.compiler.family
        for flag in reversed(self.extra_flags):
            if family.ptx_option and (asked := re.fullmatch(family.ptx_option, flag)):
                readable = _newest_ptx(_toolkit_ptx(), self.ptxas_version or Version("0"))
                return min(readable, Version(".".join(asked.groups())))
        newest = _newest_ptx(_toolkit_ptx(), self.cuda_version or Version("0"))
        return min(newest, _newest_ptx(family.ptx, self.compiler.version)) if family.ptx else newest


@dataclass(frozen=True)
class Config:
    id: str
    toolchain: Toolchain
    arch: str
    flags: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.family.target == "amd" and self.wave_size != 64 and "-mwavefrontsize64" in self.toolchain.extra_flags:
            raise SetupError(f"-mwavefrontsize64 does not suit {self.arch}, whose cases are written for waves of 32")

    @property
    def family(self) -> Family:
        return self.toolchain.compiler.family

    @property
    def wave_size(self) -> int:
        return wave_size(self.arch)

    @property
    def warnings_are_errors(self) -> bool:
        return "werror" in self.flags

    @property
    def environment(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.family.environment if os.environ.get(name)}

    @property
    def fast_math(self) -> bool:
        return not set(self._options_in_force).isdisjoint(self.family.relaxing_options)

    @property
    def _options_in_force(self) -> list[str]:
        chosen = (flag for flag_set in self._flag_sets for flag in flag_set.compile)
        words = [*self.family.common, *chosen, *self.toolchain.extra_flags]
        return options_in_force(self.family, [*words, *" ".join(self.environment.values()).split()])

    @property
    def _flag_sets(self) -> list[FlagSet]:
        return [self.family.flags[name] for name in self.flags]

    def with_flags(self, flags: Sequence[str]) -> "Config":
        return replace(self, toolchain=replace(self.toolchain, extra_flags=(*self.toolchain.extra_flags, *flags)))

    def expand(self, arguments: Iterable[str]) -> list[str]:
        chain = self.toolchain
        values = {
            "compiler": chain.compiler.path,
            "arch": self.arch,
            "virtual_arch": self.arch.replace("sm_", "compute_"),
            "std": chain.std,
            "stdlib": chain.stdlib,
            "host_compiler": chain.host_compiler,
            "toolkit": chain.toolkit,
            "quoted_ptxas": shlex.quote(str(chain.toolkit.ptxas)),
            "cutlass": chain.cutlass,
        }
        return [argument.format_map(values) for argument in arguments]

    def _command(self, mode: Sequence[str], features: Iterable[str], arguments: Sequence[str | Path]) -> list[str]:
        family, chain = self.family, self.toolchain
        templates = [
            *family.common,
            *(family.joined_toolkit if chain.toolkit.joined else ()),
            *(family.host_compiler if chain.host_compiler else ()),
            *(family.stdlib if chain.stdlib else ()),
            *(flag for flag_set in self._flag_sets for flag in flag_set.compile),
            *(flag for feature in features for flag in family.features.get(feature, ())),
            *mode,
        ]
        return [str(chain.compiler.path), *self.expand(templates), *map(str, arguments), *chain.extra_flags]

    def option_value(self, path: Path) -> str:
        return f'"{path}"' if self.family.splits_at_commas and "," in str(path) else str(path)

    def device_command(self, arguments: Sequence[str | Path], features: Iterable[str] = ()) -> list[str]:
        """Compiles device code alone, to assembly. `arguments` name the source and the output."""
        return self._command(self.family.device, features, ["-I", self.option_value(KERNELS), *arguments])

    def program_command(self, arguments: Sequence[str | Path], features: Iterable[str] = ()) -> list[str]:
        """Compiles host and device code, and links them."""
        host = [flag for flag_set in self._flag_sets for flag in flag_set.host]
        ptxas = self.family.other_ptxas if self.toolchain.toolkit.other_ptxas else []
        return self._command([*host, *ptxas, *self.family.program], features, arguments)

    def assemble_command(self, assembly: Path, binary: Path) -> list[str]:
        """The compiler never gets as far as ptxas, so ptxas gets here what the driver would have given it."""
        if self.family.assemble:
            compiler = str(self.toolchain.compiler.path)
            shared = [flag for flag in self.toolchain.extra_flags if flag.split("=")[0] in self.family.object_options]
            return [compiler, *self.expand(self.family.assemble), *shared, str(assembly), "-o", str(binary)]
        return [
            str(self.toolchain.toolkit.ptxas),
            f"-arch={self.arch}",
            "--suppress-stack-size-warning",  # recursion is tested on purpose
            *(flag for flag_set in self._flag_sets for flag in flag_set.assemble),
            *assembler_arguments(self.family, self._options_in_force),
            *(str(assembly), "-o", str(binary)),
        ]

    def options(self) -> list[str]:
        """What `warpcheck run` needs to get this configuration and no other."""
        chain = self.toolchain
        values = {
            "--compiler": chain.compiler.spec,
            "--cuda": None if self.family.brings_toolkit and not chain.toolkit.joined else chain.toolkit.spec,
            "--ptxas": chain.toolkit.other_ptxas and chain.toolkit.other_ptxas.spec,
            "--cutlass": chain.cutlass and chain.cutlass.spec,
            "--host-compiler": chain.host_compiler,
            "--stdlib": chain.stdlib,
            "--std": None if chain.std == Toolchain.std else chain.std,
            "--arch": self.arch,
            "--flags": "+".join(self.flags),
            "--extra-flags": shlex.join(chain.extra_flags),
        }
        return [word for option, value in values.items() if value for word in (option, str(value))]

    def record(self) -> ConfigRecord:
        chain = self.toolchain
        for word in (str(chain.compiler.path), *self.options(), *self.environment.values()):
            if word.encode(errors="replace").decode() != word:
                raise SetupError(f"{word} is not UTF-8, so a results file could not say how to run it again")
        return ConfigRecord(
            id=self.id,
            compiler=self.family.name,
            version=str(chain.compiler.version),
            path=str(chain.compiler.path),
            cuda=str(chain.cuda_version) if chain.cuda_version else None,
            ptxas=str(chain.ptxas_version) if chain.ptxas_version else None,
            cutlass=str(chain.cutlass.version) if chain.cutlass else None,
            arch=self.arch,
            flags="+".join(self.flags),
            options=self.options(),
            environment=self.environment,
        )
