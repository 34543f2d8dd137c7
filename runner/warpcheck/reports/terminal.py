"""The report at the end of a run: a grid of families and configurations, each failure, and a summary."""

import re
import shlex
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from warpcheck.console import out, printable
from warpcheck.paths import own_command
from warpcheck.results import FAILS_RUN, ConfigRecord, Result, Results, Verdict

_NAMES_SHOWN = 8
_PIPED_WIDTH = 120
_STYLES = {Verdict.PASS: "green", Verdict.XFAIL: "yellow", Verdict.BUILT: "cyan", Verdict.UNSUPPORTED: "dim"}


def _count(verdict: Verdict, number: int) -> Text:
    return Text(f"{number} {verdict}", _STYLES.get(verdict, "bold red"))


def _cell(counts: Counter[Verdict]) -> Text:
    shown = [
        _count(verdict, counts[verdict]) for verdict in Verdict if counts[verdict] and verdict != Verdict.UNSUPPORTED
    ]
    return Text("\n").join(shown) if shown else Text("-", "dim")


def _grids(results: Results, width: int) -> Iterator[Table]:
    """As many tables as it takes for the configurations to fit side by side."""
    counts: defaultdict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
    for result in results.results:
        counts[result.config, result.family][result.verdict] += 1
    families = sorted({family for _, family in counts})
    columns = [
        [Text(printable(re.sub("[/,]", "\n", config.id))), *(_cell(counts[config.id, family]) for family in families)]
        for config in results.configs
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


def rerun_command(result: Result, config: ConfigRecord) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in config.environment.items()]
    place = ["--on", "cpu" if result.ran_on == "cpu" else "gpu"] if result.ran_on else []
    only = [] if result.family == "toolchain" else ["--filter", f"^{re.escape(result.case)}$"]
    return " ".join([*variables, shlex.join([*own_command(), "run", *config.options, *place, *only])])


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _print_failures(results: Results, rerun_options: list[str]) -> None:
    """Failures that say the same thing are shown once."""
    groups = defaultdict(list)
    for result in results.results:
        if result.verdict in FAILS_RUN:
            groups[result.verdict, result.stage, result.detail].append(result)
    configs = {config.id: config for config in results.configs}
    for (verdict, stage, detail), group in groups.items():
        cases = list(dict.fromkeys(result.case for result in group))
        heading = Text(f"{verdict} ({stage})" if stage else verdict, "bold red")
        out.print(Text.assemble(heading, " ", printable(_listed(cases))))
        where = (f"{result.config} on {result.ran_on}" if result.ran_on else result.config for result in group)
        rerun = f"{rerun_command(group[0], configs[group[0].config])} {shlex.join(rerun_options)}".strip()
        out.print(
            printable(textwrap.indent(f"in {_listed(list(dict.fromkeys(where)))}\n{detail}\nrerun: {rerun}\n", "  "))
        )


def _print_summary(results: Results) -> None:
    counts = results.counts()
    tally = Text(", ").join(_count(verdict, counts[verdict]) for verdict in Verdict if counts[verdict])
    out.print(Text.assemble(f"{len(results.results)} results", ": " if counts else "", tally))
    if passed := [result for result in results.results if result.verdict == Verdict.PASS]:
        places = sorted({"the CPU" if result.ran_on == "cpu" else result.ran_on for result in passed if result.ran_on})
        where = f", run on {' and '.join(places)}" if places else ""
        out.print(printable(f"{len({result.case for result in passed})} distinct cases passed{where}."))
    if counts[Verdict.BUILT]:
        out.print(f"{counts[Verdict.BUILT]} were only built, not run.")
    if issues := sorted({result.issue or "" for result in results.results if result.verdict == Verdict.XFAIL} - {""}):
        out.print(printable(f"Known issues that still show: {', '.join(issues)}."))
    if results.incomplete:
        out.print("The run is incomplete.", style="bold red")
    elif set(counts) <= {Verdict.UNSUPPORTED}:
        reasons = _listed(list(dict.fromkeys(result.detail for result in results.results)))
        out.print(printable(f"Nothing was checked: {reasons or 'there are no results'}."), style="bold red")


def print_report(results: Results, rerun_options: list[str]) -> None:
    """`rerun_options` are those of this run that belong to no configuration."""
    if not out.is_terminal:
        out.width = _PIPED_WIDTH
    for grid in _grids(results, out.width) if results.results else ():
        out.print(grid, soft_wrap=False)
        out.print()
    _print_failures(results, rerun_options)
    _print_summary(results)
