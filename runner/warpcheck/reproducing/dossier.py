"""Writes what goes to a compiler's maintainers: one source file, one command, and a draft of the report."""

import re
import shlex
from pathlib import Path

from warpcheck import __version__, process
from warpcheck.errors import SetupError
from warpcheck.files import require_writable, write_text
from warpcheck.reports.templating import render
from warpcheck.reproducing.demonstration import REFERENCE_NAME, demonstrate
from warpcheck.reproducing.specimen import SOURCE_NAME, Specimen
from warpcheck.triage.causes import cause_line


def _title(specimen: Specimen) -> str:
    failure = specimen.failure
    what = "wrong result" if failure.stage == "compare" else cause_line(failure.detail)[:120]
    return f"{what} ({failure.case.rpartition('/')[2]}, {specimen.job.config.arch})"


def claim_folder(folder: Path) -> Path:
    """Fails before the work is done, rather than overwrite a report that somebody has edited."""
    require_writable(folder / SOURCE_NAME)
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is in the way: name a new or empty folder with -o")
    return folder


def write_dossier(folder: Path, specimen: Specimen, good: str | None = None) -> str:
    """Returns the command, which is to be run in that folder."""
    shown, config = demonstrate(specimen), specimen.job.config
    variables = "".join(f"export {name}={shlex.quote(value)}; " for name, value in config.environment.items())
    command = variables + shown.command
    banner = process.run([config.toolchain.compiler.path, "--version"]).output.splitlines()
    write_text(folder / SOURCE_NAME, shown.source)
    write_text(folder / "repro.sh", f'#!/bin/sh\ncd "$(dirname "$0")" || exit\n{command}\n')
    (folder / "repro.sh").chmod(0o755)
    if shown.reference_output:
        write_text(folder / REFERENCE_NAME, shown.reference_output)
    report = render(
        "bug.md.jinja",
        title=_title(specimen),
        config=config.record(),
        banner=next((line for line in banner if re.search(config.family.version_pattern, line)), ""),
        library=specimen.failure.family == "cutlass",
        failure=specimen.failure,
        good=good,
        command=command,
        expectation=shown.expectation,
        source=specimen.source,
        whole=shown.source,
        version=__version__,
    )
    write_text(folder / "report.md", report)
    return command
