"""Where results go: the terminal, and the files that options ask for."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from warpcheck.comparison.changes import Changes
from warpcheck.errors import SetupError
from warpcheck.files import require_writable, write_text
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
    keep: Path | None = None

    def write(self, report: Report) -> None:
        if self.keep:
            report.results.write(self.keep / KEPT_RESULTS)
            report.results.kept = str(self.keep.absolute())
        for name, path in self.files.items():
            if name == "json":
                report.results.write(path)
            else:
                formatted: Callable[[Report], str] = getattr(import_module(f"warpcheck.reports.{name}"), name)
                write_text(path, formatted(report))

    def deliver(self, results: Results, rerun_options: Sequence[str]) -> int:
        """Returns the exit status."""
        assign_blame(results)
        report = Report(results, Changes(self.baseline, results) if self.baseline else None, rerun_options)
        try:
            self.write(report)
        finally:
            print_report(report)
        return report.exit_status()


def outputs_from(arguments: Namespace) -> Outputs:
    """Call it before the work is done, so that a bad path costs none of it."""
    given = vars(arguments)
    files = {name: given[name] for name in ("json", *_FORMATS) if given.get(name)}
    for path in files.values():
        require_writable(path)
    if len({path.resolve() for path in files.values()}) < len(files):
        raise SetupError("two reports would go to one file")
    return Outputs(files, read_run(given["baseline"]) if given.get("baseline") else None, given.get("keep"))
