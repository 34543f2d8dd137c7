"""Where results go: the terminal, and the files that options ask for."""

import os
import tempfile
import uuid
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from warpcheck import interruptions
from warpcheck.comparison.changes import Changes
from warpcheck.console import note, printable
from warpcheck.errors import SetupError, describe
from warpcheck.files import require_writable, write_text
from warpcheck.paths import cache_folder
from warpcheck.reports.report import Report
from warpcheck.reports.terminal import print_report
from warpcheck.results import Results, read_results
from warpcheck.triage.blame import assign_blame

KEPT_RESULTS = "kept-results.json"

# Each is an option, a module of reports/ and the function in it. Only those asked for are imported.
_FORMATS = {"junit": "JUnit XML", "markdown": "a job summary", "html": "one self-contained page"}


def add_format_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    for name, description in _FORMATS.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"write {description}")


def add_output_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("results")
    group.add_argument("--json", type=Path, metavar="FILE", help="write every result")
    group.add_argument(
        "--baseline", type=Path, metavar="FILE", help="fail only for what is worse than in these results"
    )
    add_format_options(parser)


def read_run(path: Path) -> Results:
    """Takes a results file, or a folder that was given to --keep."""
    if not path.is_dir():
        return read_results(path)
    if not (path / KEPT_RESULTS).exists():
        raise SetupError(f"{path} has no {KEPT_RESULTS}: it was not written by `warpcheck run --keep`")
    return read_results(path / KEPT_RESULTS).model_copy(update={"kept": str(path)})


@dataclass(frozen=True)
class Outputs:
    files: dict[str, Path]  # by format
    baseline: Results | None = None

    def _write_one(self, report: Report, name: str, path: Path) -> None:
        if name == "kept":
            report.results.write(path)
            report.results.kept = printable(str(path.parent.absolute()))
        elif name == "json":
            report.results.write(path)
        else:
            formatted: Callable[[Report], str] = getattr(import_module(f"warpcheck.reports.{name}"), name)
            write_text(path, formatted(report))

    def write(self, report: Report) -> bool:
        """False if a file could not be written, which costs no other."""
        written = 0
        for name, path in self.files.items():
            try:
                self._write_one(report, name, path)
                written += 1
            except OSError as error:
                note(f"warpcheck: {describe(error)}")
        return written == len(self.files)

    def deliver(self, results: Results, rerun_options: Sequence[str]) -> int:
        """Returns the exit status."""
        interruptions.ignore()
        assign_blame(results)
        report = Report(results, Changes(self.baseline, results) if self.baseline else None, rerun_options)
        try:
            written = self.write(report)
        finally:
            print_report(report)
        if not written:
            _rescue(results)
        return report.exit_status() if written else 2


def _rescue(results: Results) -> None:
    """Another disk may have room."""
    for folder in (Path(tempfile.gettempdir()), cache_folder()):
        path = folder / f"warpcheck-results-{uuid.uuid4().hex[:8]}.json"
        with suppress(OSError):
            results.write(path)
            note(f"The results are in {path}, of which `warpcheck merge` makes any report")
            return


def outputs_from(arguments: Namespace) -> Outputs:
    """Call it before the work is done, so that a bad path costs none of it."""
    given = vars(arguments)
    files = {"kept": given["keep"] / KEPT_RESULTS} if given.get("keep") else {}
    files |= {name: given[name] for name in ("json", *_FORMATS) if given.get(name)}
    for path in files.values():
        require_writable(path)
    if len({os.path.realpath(path) for path in files.values()}) < len(files):
        raise SetupError("two reports would go to one file")
    return Outputs(files, read_run(given["baseline"]) if given.get("baseline") else None)
