"""Builds host and device code together: each source to an object, through the cache, and then the program. Links are
never cached, since nothing says which libraries they read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck.building.identity import compiler_identity, is_program
from warpcheck.building.step import Failure, Step
from warpcheck.digests import digest_of
from warpcheck.toolchains.config import Config

_FROM_ASSEMBLER = re.compile(r"^ptxas\b[^:\n]*\b(error|fatal)\b|ptxas command failed", re.MULTILINE)
_NO_MAIN = re.compile(r"undefined (reference to .main'|symbol: main$)", re.MULTILINE)


def lacks_main(failure: Failure) -> bool:
    return failure.stage == "link" and bool(_NO_MAIN.search(failure.detail))


@dataclass(frozen=True)
class ProgramBuild:
    config: Config
    sources: Sequence[Path]
    stem: Path  # also the program
    timeout: float | None = None
    flags: Sequence[str] = ()
    features: Sequence[str] = ()
    relocatable: bool = False
    every_warning: bool = False  # counts, even one that has nothing to do with these sources
    trust_status: bool = False  # a warning is no failure unless the compiler says so

    @property
    def objects(self) -> list[Path]:
        return [Path(f"{self.stem}.{index}.o") for index in range(len(self.sources))]

    def command(self, arguments: Sequence[str | Path]) -> list[str]:
        return self.config.program_command([*arguments, *self.flags], self.features)

    def link_command(self, inputs: Sequence[str | Path]) -> list[str]:
        return self.command([*inputs, "-o", self.stem, *self.config.expand(self.config.family.link)])

    def compile(self) -> Failure | None:
        for suffix in (".sh", ".log"):
            Path(f"{self.stem}{suffix}").unlink(missing_ok=True)
        for source, output in zip(self.sources, self.objects, strict=True):
            if failure := self._compile(source, output):
                return replace(failure, stage="assemble") if _FROM_ASSEMBLER.search(failure.detail) else failure
        return None

    def link(self) -> Failure | None:
        family, objects = self.config.family, self.objects
        if self.relocatable and family.device_link:
            linked = Path(f"{self.stem}.device-link.o")
            command = [*self.config.expand(family.device_link), *map(str, objects), "-o", str(linked)]
            if failure := self._run(Step("link", command, self.stem, linked)):
                return failure
            objects.append(linked)
        mode = family.relocatable if self.relocatable and not family.device_link else []
        return self._run(Step("link", self.link_command([*mode, *objects]), self.stem, self.stem))

    def _compile(self, source: Path, output: Path) -> Failure | None:
        config, depfile = self.config, Path(f"{self.stem}.d")
        mode = config.family.relocatable if self.relocatable and source.suffix == ".cu" else []
        command = self.command([*mode, *config.family.program_depfile, depfile, "-c", source, "-o", output])
        toolkit = config.toolchain.toolkit
        compiler = compiler_identity(config.toolchain) if is_program(toolkit.ptxas) else None
        tools = [toolkit.ptxas, toolkit.tools / "fatbinary"]
        identity = compiler and digest_of(compiler, config.environment)
        step = Step("compile", command, self.stem, output, identity, [source, *tools], depfile)
        return self._run(replace(step, depfile_names_source=False))

    def _run(self, step: Step) -> Failure | None:
        return replace(
            step,
            warnings_are_errors=self.config.warnings_are_errors and not self.trust_status,
            unrelated_warnings=() if self.every_warning else self.config.family.unrelated_warnings,
        ).run(self.timeout)
