"""A job summary in Markdown. GitHub drops one that exceeds 1 MiB, so only the first causes are spelled out."""

from warpcheck.reports.report import Report, alarm_of, listed, remarks
from warpcheck.reports.templating import render
from warpcheck.results import Verdict

_GROUPS_SHOWN = 40


def markdown(report: Report) -> str:
    return render(
        "summary.md.jinja",
        report=report,
        remarks=remarks(report.results),
        alarm=alarm_of(report.results),
        listed=listed,
        verdicts=list(Verdict),
        groups_shown=_GROUPS_SHOWN,
    )
