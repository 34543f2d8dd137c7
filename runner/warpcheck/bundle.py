"""A bundle is a plan, the built code and the worker: all that a GPU host needs to reach the verdicts."""

import shlex
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warpcheck import worker
from warpcheck.errors import SetupError
from warpcheck.files import replacing, require_writable
from warpcheck.paths import EXPECTED, LIBEXEC, WORKER
from warpcheck.results import Verdict
from warpcheck.scheduler import RunOptions, in_parallel, stem_of
from warpcheck.suite.job import BuildOptions, Built, Entry, Job, Program, Settled
from warpcheck.toolchains.config import Config

_SCRIPT = """#!/bin/sh
# Runs these cases and writes results.json. Takes --on auto|cpu|gpu, --timeout SECONDS and --json FILE.
case $0 in */*) here=${{0%/*}} ;; *) here=. ;; esac
exec "$here/warpcheck-worker" run "$here/plan" --json results.json {options} "$@"
"""


def _program_moved_in(program: Program, folder: Path) -> Entry:
    """A program takes along NVIDIA's runtime library, for the GPU, and our stand-ins, for the CPU."""
    if program.script_seconds:
        return Settled(program.case, Verdict.UNSUPPORTED, None, "RUN lines need the compilers, which no bundle holds")
    runtime = program.runtime and folder / "runtime" / program.runtime.resolve().name / program.runtime.name
    copies = {library: folder / library.name for library in LIBEXEC.glob("libwarpcheck-*.so")}
    if program.runtime and runtime:
        runtime.parent.mkdir(parents=True, exist_ok=True)
        copies[program.runtime] = runtime
    for source, copy in copies.items():
        if not copy.exists():
            shutil.copy(source, copy)
    return replace(program, runtime=runtime)


def _moved_in(entry: Entry, folder: Path) -> Entry:
    if isinstance(entry, Program):
        return _program_moved_in(entry, folder)
    if not isinstance(entry, Built):
        return entry
    expected = folder / "expected" / entry.code.expected.relative_to(EXPECTED)
    if entry.code.expected.exists() and not expected.exists():
        expected.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(entry.code.expected, expected)
    return replace(entry, code=replace(entry.code, expected=expected))


def _drop_unused_files(folder: Path, entries: list[Entry]) -> None:
    codes = {entry.code for entry in entries if isinstance(entry, Built)}
    used = {path for code in codes for path in (code.assembly, code.binary, code.machine_code)}
    programs = (entry for entry in entries if isinstance(entry, Program))
    used |= {path for program in programs for path in (program.command, program.code, program.reference)}
    for path in list(folder.rglob("*")):
        if path.is_file() and path not in used:
            path.unlink()


def _fill(folder: Path, jobs: Sequence[Job], options: RunOptions) -> None:
    def build(job: Job) -> list[Entry]:
        entries = job.build(stem_of(job, folder / "code"), BuildOptions(options.issues, options.timeout))
        for entry in entries:
            if isinstance(entry, Settled) and entry.verdict == Verdict.UNRESOLVED and entry.stage:
                raise SetupError(f"cannot build {entry.case} in {job.config.id}: {entry.detail}")  # no verdict to pack
        return entries

    built = {id(job): entries for job, entries in in_parallel(jobs, build, options.jobs)}
    work: dict[Config, list[Entry]] = {}
    for job in jobs:
        work.setdefault(job.config, []).extend(_moved_in(entry, folder) for entry in built[id(job)])
    _drop_unused_files(folder / "code", [entry for entries in work.values() for entry in entries])
    worker.write_plan(folder / "plan", work.items(), options.issues)
    shutil.copy(WORKER, folder)
    script = folder / "run"
    script.write_text(_SCRIPT.format(options=shlex.join(worker.worker_options(options.on, options.timeout))))
    script.chmod(0o755)


def archive_folder(destination: Path) -> str | None:
    """The folder that the bundle unpacks into, or None where `destination` is to be a folder itself."""
    suffix = next((suffix for suffix in (".tar.gz", ".tgz") if destination.name.endswith(suffix)), None)
    return suffix and destination.name.removesuffix(suffix)


def require_room(destination: Path) -> None:
    if archive_folder(destination):
        require_writable(destination)
    elif destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise SetupError(f"{destination} is in the way: name a new or empty folder, or a .tar.gz file")
    else:
        require_writable(destination / "run")


def _copy_folder(folder: Path, destination: Path) -> None:
    """The script comes last, so that part of a bundle cannot be started."""
    script = (folder / "run").rename(folder.with_name("run"))
    try:
        shutil.copytree(folder, destination, dirs_exist_ok=True)
    except shutil.Error as error:  # which lists each file
        raise SetupError(f"cannot write {destination}: {error.args[0][0][-1]}") from None
    with replacing(destination / "run") as partial:
        shutil.copy(script, partial)


def write_bundle(destination: Path, jobs: Sequence[Job], options: RunOptions) -> None:
    require_room(destination)
    with tempfile.TemporaryDirectory(prefix="warpcheck-") as scratch:
        folder = Path(scratch, "bundle")
        _fill(folder, jobs, options)
        if name := archive_folder(destination):
            with replacing(destination) as partial, tarfile.open(partial, "w:gz", compresslevel=6) as archive:
                archive.add(folder, name)
        else:
            _copy_folder(folder, destination)
