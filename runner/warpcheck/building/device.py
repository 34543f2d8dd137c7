"""Builds device code alone: compiles a file to assembly, and assembles that with the toolkit's own ptxas. For AMD,
the compiler assembles it, and lld links the code object."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from warpcheck.building.identity import compiler_identity, is_program
from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import Failure, Step
from warpcheck.digests import digest_of, file_digest
from warpcheck.results import Verdict
from warpcheck.toolchains.config import Config


def _tool_identity(tool: Path) -> str | None:
    return file_digest(tool) if is_program(tool) else None


@dataclass(frozen=True)
class DeviceBuild:
    config: Config
    source: Path
    stem: Path
    timeout: float | None = None
    kernels: Sequence[str] | None = None  # all of them, unless given
    features: Sequence[str] = ()
    disassemble: bool = False
    keep_ir: bool = False
    precompiled: PrecompiledHeaders | None = None
    provisional: bool = False

    def _file(self, suffix: str) -> Path:
        return Path(f"{self.stem}{suffix}")

    @property
    def _for_amd(self) -> bool:
        return self.config.family.target == "amd"

    @property
    def assembly(self) -> Path:
        return self._file(".s" if self._for_amd else ".ptx")

    @property
    def binary(self) -> Path:
        return self._file(".hsaco" if self._for_amd else ".cubin")

    @property
    def machine_code(self) -> Path | None:
        return self._file(".sass") if self.disassemble and self.config.toolchain.toolkit.cuobjdump else None

    def run(self) -> Failure | None:
        self.stem.parent.mkdir(parents=True, exist_ok=True)
        for suffix in (".sh", ".log"):
            self._file(suffix).unlink(missing_ok=True)
        if self.kernels is not None:  # kernels/warpcheck.cuh reads these
            defines = ["#define WC_SELECTED\n", *(f"#define WC_WITH_{name} 1\n" for name in self.kernels)]
            self._file(".h").write_text("".join(defines))
        if self.keep_ir and self.config.family.ir:
            self._compile(self._file(".ll"), self.config.family.ir)
        if self._for_amd:
            return self._compile(self.assembly) or self._link_code_object()
        return self._compile(self.assembly) or self._assemble() or self._disassemble()

    def _compile(self, output: Path, mode: Sequence[str] = ()) -> Failure | None:
        config, depfile = self.config, self._file(".d")
        selection = [] if self.kernels is None else [self._file(".h")]
        arguments: list[str | Path] = [
            word for header in selection for word in ("-include", config.option_value(header))
        ]
        arguments += [*mode, *(word.format(path=depfile) for word in config.family.list_headers)]
        arguments += [self.source, "-o", output]
        # The headers are precompiled with the configuration's flags alone, and another macro could change them.
        added = [flag for feature in self.features for flag in config.family.features.get(feature, ())]
        usable = None if any(flag.startswith("-D") for flag in added) else self.precompiled
        identity = compiler_identity(config.toolchain)
        step = Step(
            "compile",
            config.device_command(arguments, self.features),
            self.stem,
            output,
            identity and digest_of(identity, config.environment),
            [self.source, *selection],
            depfile,
            config.warnings_are_errors,
            partial(usable.arguments, config) if usable else None,
            provisional=self.provisional,
        )
        return step.run(self.timeout)

    def _assemble(self) -> Failure | None:
        step = Step(
            "assemble",
            self.config.assemble_command(self.assembly, self.binary),
            self.stem,
            self.binary,
            _tool_identity(self.config.toolchain.toolkit.ptxas),
            [self.assembly],
            warnings_are_errors=self.config.warnings_are_errors,
        )
        return step.run(self.timeout)

    def _link_code_object(self) -> Failure | None:
        chain, part = self.config.toolchain, self._file(".o")
        assemble = self.config.assemble_command(self.assembly, part)
        link = [str(chain.toolkit.lld), "--no-undefined", "-shared", str(part), "-o", str(self.binary)]
        steps = (
            Step("assemble", assemble, self.stem, part, compiler_identity(chain), [self.assembly]),
            Step("link", link, self.stem, self.binary, _tool_identity(chain.toolkit.lld), [part]),
        )
        return next((failure for step in steps if (failure := step.run(self.timeout))), None)

    def _disassemble(self) -> Failure | None:
        cuobjdump, listing = self.config.toolchain.toolkit.cuobjdump, self.machine_code
        if not cuobjdump or not listing:
            return None
        # cuobjdump looks for nvdisasm on PATH, and writes only to standard output.
        script = 'PATH="${0%/*}:$PATH" "$0" -sass "$1" >"$2"'
        command = ["sh", "-c", script, str(cuobjdump), str(self.binary), str(listing)]
        failure = Step("assemble", command, self.stem, listing, _tool_identity(cuobjdump), [self.binary]).run(
            self.timeout
        )
        return failure and Failure(Verdict.UNRESOLVED, "assemble", f"cannot disassemble: {failure.detail}")
