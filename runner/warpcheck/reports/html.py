"""One page that needs no other file: the grid, and each result that is not a pass, grouped by cause."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from warpcheck.reports.report import Report, alarm_of, remarks
from warpcheck.reports.templating import render
from warpcheck.results import FAILS_RUN, Verdict, WrongElements
from warpcheck.triage.causes import group_by_cause

_LANES = 32
_LONGEST_SIDE, _LARGEST_CELL = 384, 16  # in pixels


@dataclass(frozen=True)
class Picture:
    """An SVG drawing in which an element is one unit square."""

    columns: int
    rows: int
    cell: int
    wrong: str  # paths
    right: str
    caption: str


def _strips(flags: str, wanted: str, columns: int) -> str:
    rows = enumerate(flags[start : start + columns] for start in range(0, len(flags), columns))
    runs = ((y, run.start(), len(run[0])) for y, row in rows for run in re.finditer(f"{wanted}+", row))
    return "".join(f"M{x} {y}h{length}v1h-{length}z" for y, x, length in runs)


def picture(elements: WrongElements) -> Picture:
    """A buffer that is no matrix is drawn a multiple of 32 wide, so that a column is a lane."""
    flags = "".join(f"{byte:08b}"[::-1] for byte in bytes.fromhex(elements.bits))[: elements.count]
    columns = elements.row_length or _LANES * max(1, math.isqrt(len(flags)) // _LANES)
    rows = max(1, math.ceil(len(flags) / columns))
    cell = max(2, min(_LARGEST_CELL, _LONGEST_SIDE // max(columns, rows)))
    among = f"{len(flags)}" if len(flags) == elements.count else f"the first {len(flags)}"
    caption = f"{elements.buffer}: {flags.count('1')} of {among} wrong, {columns} to a row as in memory"
    return Picture(columns, rows, cell, _strips(flags, "1", columns), _strips(flags, "0", columns), caption)


def html(report: Report) -> str:
    results = report.results.results
    excused = [one for one in results if one.verdict in FAILS_RUN | {Verdict.XFAIL} and not report.counts_against(one)]
    not_run = Counter(
        (one.verdict, one.detail) for one in results if one.verdict in (Verdict.BUILT, Verdict.UNSUPPORTED)
    )
    return render(
        "report.html.jinja",
        report=report,
        remarks=remarks(report.results),
        alarm=alarm_of(report.results),
        verdicts=list(Verdict),
        listed_verdicts=FAILS_RUN | {Verdict.XFAIL},
        sections={
            "New failures" if report.changes else "Failures": report.groups,
            "Known failures": group_by_cause(excused),
        },
        not_run=not_run.most_common(),
        picture=picture,
    )
