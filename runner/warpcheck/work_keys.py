"""Names a piece of work by all that decides its results, so that those can be found again. A key is None where
warpcheck cannot see all of that, as behind a wrapper script."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from warpcheck.building.identity import compiler_identity, shared_libraries
from warpcheck.digests import digest_of, file_digest
from warpcheck.paths import COMPILERS, LIBEXEC, WORKER
from warpcheck.suite.job import Built, Entry, Job, Program, Settled
from warpcheck.suite.known_issues import IssueIndex, KnownIssue
from warpcheck.toolchains.config import Config


def _own_identity() -> str:
    files = (WORKER, *sorted(COMPILERS.rglob("*.toml")), *sorted(Path(__file__).parent.rglob("*.py")))
    return digest_of(*map(file_digest, files))


def _describe(issues: Sequence[KnownIssue]) -> list[str]:
    return [issue.model_dump_json() for issue in issues]


def _digest_files(*paths: Path | None) -> str:
    return digest_of(*(path and file_digest(path) for path in paths))


class WorkKeys:
    """It lasts for one run."""

    def __init__(self, issues: IssueIndex, timeout: float | None) -> None:
        self._issues = issues
        self._common = digest_of(_own_identity(), timeout)
        self._config_keys: dict[str, str | None] = {}

    def _of_config(self, config: Config) -> str | None:
        if config.id not in self._config_keys:
            toolkit, compiler = config.toolchain.toolkit, compiler_identity(config.toolchain)
            tools = _digest_files(toolkit.ptxas, toolkit.cuobjdump, toolkit.lld)
            facts = (config.record().model_dump_json(), tools, _describe(self._issues.in_config(config)))
            self._config_keys[config.id] = compiler and digest_of(self._common, compiler, facts)
        return self._config_keys[config.id]

    def of_job(self, job: Job) -> str | None:
        """Before it is built. The files that its commands read must be the same too."""
        config, recipe = self._of_config(job.config), job.recipe
        return digest_of(config, recipe) if config and recipe else None

    def of_code(self, config: Config, entries: Sequence[Entry]) -> str | None:
        """All that the worker is told, but for the configuration's name and the binary, which only a GPU runs."""
        if not all(type(entry) in (Built, Settled) for entry in entries):
            return None
        codes = {entry.code for entry in entries if isinstance(entry, Built)}
        digests = {code: _digest_files(code.assembly, code.machine_code, code.expected) for code in codes}
        plan = [
            (entry.case, entry.build_only, digests[entry.code]) if isinstance(entry, Built) else astuple(entry)
            for entry in entries
        ]
        issues = [_describe(self._issues.of(config, entry.case)) for entry in entries]
        return digest_of(self._common, config.arch, config.fast_math, plan, issues) if codes else None

    def _of_program(self, config: Config, program: Program) -> str | None:
        if not program.self_contained or not program.command:
            return None
        libraries = [program.runtime, *shared_libraries(program.command), *sorted(LIBEXEC.glob("*.so"))]
        files = _digest_files(program.command, program.reference, *libraries)
        issues = _describe(self._issues.of(config, program.case))
        return digest_of(self._common, program.case, program.checks, program.expected_to_fail, files, issues)

    def of_build(self, config: Config, entries: Sequence[Entry]) -> str | None:
        """All that the worker is told, in this very configuration."""
        match entries:
            case [Program() as program]:
                key = self._of_program(config, program)
            case _:
                key = self.of_code(config, entries)
        binaries = dict.fromkeys(entry.code.binary for entry in entries if isinstance(entry, Built))
        return key and digest_of(key, _digest_files(*binaries), config.record().model_dump_json())
