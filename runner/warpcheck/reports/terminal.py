"""The report at the end of a run: a grid of families and configurations, each failure, and a summary."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from warpcheck.comparison.changes import Changes
from warpcheck.console import counted, out, printable
from warpcheck.reports.report import Report, alarm_of, listed, remarks
from warpcheck.results import Results, Verdict
from warpcheck.triage.causes import Group

_PIPED_WIDTH = 120
_STYLES = {Verdict.PASS: "green", Verdict.XFAIL: "yellow", Verdict.BUILT: "cyan", Verdict.UNSUPPORTED: "dim"}


def _count(verdict: Verdict, number: int) -> Text:
    return Text(f"{number} {verdict}", _STYLES.get(verdict, "bold red"))


def _cell(counts: Counter[Verdict]) -> Text:
    shown = [
        _count(verdict, counts[verdict]) for verdict in Verdict if counts[verdict] and verdict != Verdict.UNSUPPORTED
    ]
    return Text("\n").join(shown) if shown else Text("-", "dim")


def _grids(report: Report, width: int) -> Iterator[Table]:
    """As many tables as it takes for the configurations to fit side by side."""
    counts, families = report.grid, report.families
    columns = [
        [Text(printable(re.sub("[/,]", "\n", config.id))), *(_cell(counts[config.id, family]) for family in families)]
        for config in report.results.configs
    ]
    column_width = 3 + max(len(line) for column in columns for cell in column for line in cell.plain.split("\n"))
    side_by_side = max(1, (width - max(map(len, families))) // column_width)
    for start in range(0, len(columns), side_by_side):
        table = Table(box=box.SIMPLE_HEAD if out.is_terminal else None, show_edge=False, pad_edge=False)
        table.add_column()
        headers, *rows = zip(*columns[start : start + side_by_side], strict=True)
        for header in headers:
            table.add_column(header, justify="right", no_wrap=True)
        for family, row in zip(families, rows, strict=True):
            table.add_row(Text(printable(family)), *row)
        yield table


def _print_group(report: Report, group: Group) -> None:
    out.print(Text.assemble(Text(group.heading, "bold red"), " ", printable(listed(group.cases))))
    lines = [f"in {listed(group.places)}", *report.explanation(group)]
    out.print(printable(textwrap.indent("\n".join(lines) + "\n", "  ")))


def _print_changes(changes: Changes) -> None:
    for old, new in changes.renamed:
        out.print(printable(f"Comparing {old} with {new}"), style="dim")
    for kind, moves in changes.by_kind().items():
        out.print(f"{kind}: {sum(map(len, moves.values()))}", style="bold red" if kind.is_regression else "bold")
        for move, members in moves.items():
            cases, configs = listed([one.case for one in members]), listed([one.config for one in members])
            out.print(printable(f"  {move}: {cases}\n    in {configs}"))
    out.print(changes.conclusion, style="bold red" if changes.exit_status() else "green")


def _print_summary(results: Results) -> None:
    counts = results.counts()
    tally = Text(", ").join(_count(verdict, counts[verdict]) for verdict in Verdict if counts[verdict])
    out.print(Text.assemble(counted(len(results.results), "result"), ": " if counts else "", tally))
    for remark in remarks(results):
        out.print(printable(remark))
    if alarm := alarm_of(results):
        out.print(printable(alarm), style="bold red")


def print_report(report: Report) -> None:
    if not out.is_terminal:
        out.width = _PIPED_WIDTH
    for grid in _grids(report, out.width) if report.results.results else ():
        out.print(grid, soft_wrap=False)
        out.print()
    for group in report.groups:
        _print_group(report, group)
    _print_summary(report.results)
    if report.changes:
        _print_changes(report.changes)


def print_changes(report: Report) -> None:
    """Without the grid and the summary of the newer run."""
    assert report.changes
    for group in report.groups:
        _print_group(report, group)
    _print_changes(report.changes)
    if alarm := alarm_of(report.results):
        out.print(printable(alarm), style="bold red")
