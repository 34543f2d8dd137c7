"""Builds one whole-program test for one configuration, and says what the worker is to run and compare. A test of
diagnostics is settled here, since building is all that it asks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck.building.device import DeviceBuild
from warpcheck.building.program import ProgramBuild, lacks_main
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.errors import SetupError
from warpcheck.paths import PROGRAMS
from warpcheck.programs.compile_commands import CompileCommands
from warpcheck.programs.directives import Mistake, Mode
from warpcheck.programs.discovery import ProgramTest, find_tests
from warpcheck.programs.lit_features import is_expected_to_fail, why_ruled_out
from warpcheck.programs.script import expand, path_substitutions, write_script
from warpcheck.results import Verdict
from warpcheck.suite.job import BuildOptions, Entry, Job, Program, Settled
from warpcheck.toolchains.config import Config
from warpcheck.toolchains.matrix import split_flags


@dataclass(frozen=True)
class ProgramOptions:
    paths: Sequence[Path] = ()  # of a user's own tests
    compile_commands: Path | None = None
    honour_xfail: bool = True


@dataclass(frozen=True)
class ProgramJob(Job):
    test: ProgramTest
    cases: list[str]
    project_flags: Sequence[str] = ()
    honours_xfail: bool = True
    left_to: Config | None = None  # the configuration that builds it instead

    @property
    def case_names(self) -> list[str]:
        return self.cases

    @property
    def supported(self) -> bool:
        return not self._why_unsupported

    @property
    def cost(self) -> float:
        return 3 + len(self.cases) if self.supported else 0

    @property
    def _effective_config(self) -> Config:
        config, test = self.config, self.test
        if Mode.WERROR in test.directives.modes and not config.warnings_are_errors:
            config = replace(config, flags=(*config.flags, "werror"))
        return replace(config, toolchain=replace(config.toolchain, std=test.standard)) if test.standard else config

    @property
    def _why_unsupported(self) -> str | None:
        reason = why_ruled_out(self.test.directives, self._effective_config)
        if (
            not reason
            and Mode.RELOCATABLE in self.test.directives.modes
            and self.config.toolchain.toolkit.ptxas_is_newer
        ):
            return "linking device code needs an nvlink that is no older than --ptxas"
        if self.left_to and not reason:
            return f"it is slow to build, so each toolchain builds it once: see {self.left_to.id}"
        return reason

    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        if reason := self._why_unsupported:
            return [Settled(case, Verdict.UNSUPPORTED, None, reason) for case in self.cases]
        try:
            entries = list(self._entries(self.plan_build(stem, options.timeout), options))
        except SetupError as error:  # a fault in one test must not cost the others
            return [Settled(case, Verdict.UNRESOLVED, None, str(error)) for case in self.cases]
        if self.honours_xfail and is_expected_to_fail(self.test.directives, self._effective_config):
            return list(map(_expecting_failure, entries))
        return entries

    def plan_build(self, stem: Path, timeout: float | None) -> ProgramBuild:
        source, directives, config = self.test.source, self.test.directives, self._effective_config
        if directives.problem:
            raise SetupError(directives.problem)
        sources = [source, *(source.parent / name for name in directives.sources)]
        if missing := next((path for path in sources if not path.is_file()), None):
            raise SetupError(f"there is no source file {missing}")
        own_flags = expand(directives.flags, path_substitutions(source, stem), config)
        return ProgramBuild(
            config,
            sources,
            stem,
            timeout,
            [*self.project_flags, *(flag for line in own_flags for flag in split_flags(line))],
            [name for name in directives.requires if name in config.family.features],
            relocatable=Mode.RELOCATABLE in directives.modes,
            every_warning=Mode.EVERY_WARNING in directives.modes,
        )

    def _entries(self, build: ProgramBuild, options: BuildOptions) -> Iterator[Entry]:
        if self.test.directives.mistakes:
            yield from self._diagnose(build)
        elif self.test.directives.script:
            yield self._scripted(build)
        else:
            yield self._built(build)
            if options.keep:
                _keep_device_code(build)

    def _program(self, build: ProgramBuild, command: Path | None, code: Path) -> Program:
        reference = None
        if expected := self.test.expected_output():
            reference = Path(f"{build.stem}.expected")
            reference.write_bytes(expected)
        checks = [(check.kernel, check.instruction) for check in self.test.directives.checks]
        return Program(self.name, command, code, reference, self.config.toolchain.toolkit.runtime, checks)

    def _built(self, build: ProgramBuild) -> Entry:
        program = self._program(build, build.stem, build.stem)
        failure = build.compile() or build.link()
        program = replace(program, self_contained=self.test.source.is_relative_to(PROGRAMS))
        if failure and lacks_main(failure) and not program.reference:
            return replace(program, command=None, code=build.objects[0], runtime=None)
        if failure:
            return Settled.failed(self.name, failure)
        if not program.reference:
            raise SetupError(
                f"it builds, but nothing says what it should do: add a RUN line, or {self.test.reference.name}, "
                "with all that it prints and then a line such as `exit 0`"
            )
        return program

    def _scripted(self, build: ProgramBuild) -> Program:
        compiler, *flags = build.command([])
        substitutions = {
            **path_substitutions(self.test.source, build.stem),
            "%{cxx}": [compiler],
            "%{flags}": flags,
            "%{build}": build.link_command(build.sources),
            "%{run}": [build.stem],
        }
        script = Path(f"{build.stem}.sh")
        build.stem.unlink(missing_ok=True)
        write_script(script, expand(self.test.directives.script, substitutions, build.config))
        return replace(self._program(build, script, build.stem), script_seconds=build.timeout or DEFAULT_TIMEOUT)

    def _diagnose(self, build: ProgramBuild) -> Iterator[Entry]:
        failure = build.compile()
        for case, mistake in zip(self.test.case_names, self.test.directives.mistakes, strict=True):
            if case in self.cases and failure:
                yield Settled(case, failure.verdict, failure.stage, f"the clean file does not build\n{failure.detail}")
            elif case in self.cases:
                yield _judge_twin(case, mistake, build)


def _judge_twin(case: str, mistake: Mistake, clean: ProgramBuild) -> Settled:
    stem, flags = Path(f"{clean.stem}.{mistake.name}"), [*clean.flags, f"-D{mistake.macro}"]
    failure = replace(clean, stem=stem, flags=flags, trust_status=True).compile()
    if not failure:
        return Settled(case, Verdict.FAIL, "compile", f"the mistake was not refused: it builds with -D{mistake.macro}")
    if failure.verdict != Verdict.FAIL:
        return Settled.failed(case, failure)
    if failure.broke_down:
        return Settled(case, Verdict.FAIL, failure.stage, f"the compiler broke down on the mistake\n{failure.detail}")
    if not mistake.diagnostic.search(failure.detail):
        detail = f"it was refused, but nothing matches {mistake.diagnostic.pattern}\n{failure.detail}"
        return Settled(case, Verdict.FAIL, failure.stage, detail)
    return Settled(case, Verdict.PASS, None, "")


def _keep_device_code(build: ProgramBuild) -> None:
    """For the reader of --keep's folder: a whole build leaves no IR or PTX behind."""
    config, chain = build.config, build.config.toolchain
    config = replace(config, toolchain=replace(chain, extra_flags=(*build.flags, *chain.extra_flags)))
    stem = Path(f"{build.stem}.device")
    DeviceBuild(config, build.sources[0], stem, build.timeout, features=build.features, keep_ir=True).run()


def _expecting_failure(entry: Entry) -> Entry:
    if isinstance(entry, Program):
        return replace(entry, expected_to_fail=True)
    if isinstance(entry, Settled) and entry.verdict == Verdict.FAIL:
        return replace(entry, verdict=Verdict.XFAIL)
    if isinstance(entry, Settled) and entry.verdict == Verdict.PASS:
        return replace(entry, verdict=Verdict.XPASS, detail="the test no longer fails: narrow or remove its XFAIL line")
    return entry


def _built_once(jobs: list[ProgramJob]) -> list[ProgramJob]:
    """Each toolchain's last configuration that supports the test, and one with warnings as errors if there is any."""
    in_order = sorted((job.config for job in jobs if job.supported), key=lambda config: config.warnings_are_errors)
    chosen = {config.toolchain: config for config in in_order}
    return [
        job if (config := chosen.get(job.config.toolchain)) == job.config else replace(job, left_to=config)
        for job in jobs
    ]


def program_jobs(configs: Sequence[Config], pattern: re.Pattern[str], options: ProgramOptions) -> Iterator[ProgramJob]:
    project = options.compile_commands and CompileCommands(options.compile_commands)
    for test in find_tests(options.paths):
        if cases := list(filter(pattern.search, test.case_names)):
            flags = project.flags_for(test.source) if project else []
            jobs = [ProgramJob(config, test.name, test, cases, flags, options.honour_xfail) for config in configs]
            yield from _built_once(jobs) if Mode.ONCE in test.directives.modes else jobs
