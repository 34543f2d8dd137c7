"""JUnit XML: a suite for each configuration, and a test for each case. It has a failure or an error exactly where the
exit status is not 0, and whatever did not run and pass is skipped, so that no dashboard counts it as a pass."""

import io
import re
from collections import defaultdict

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from warpcheck.comparison.changes import Kind
from warpcheck.console import printable
from warpcheck.reports.report import Report, alarm_of
from warpcheck.results import FAILS_RUN, Result, Verdict
from warpcheck.triage.causes import Group


def _legal(text: str) -> str:
    """XML has no way to write these, nor most control characters."""
    return re.sub(r"[\ud800-\udfff\ufffe\uffff]", "\ufffd", printable(text))


def _test(
    config: str, case: str, outcome: type | None = None, kind: str = "", message: str = "", text: str = ""
) -> TestCase:
    test = TestCase(_legal(case), _legal(config))
    if outcome:
        element = outcome(_legal(message), kind)
        element.text = _legal(text)
        test.result = [element]
    return test


def _test_of(report: Report, result: Result) -> TestCase:
    names, message = (result.config, result.case), ": ".join([result.outcome, *result.detail.splitlines()[:1]])
    if report.counts_against(result):
        outcome = Error if result.verdict == Verdict.UNRESOLVED else Failure
        return _test(*names, outcome, result.verdict, message, "\n".join(report.explanation(Group([result]))))
    if result.verdict == Verdict.PASS:
        return _test(*names)
    excuse = "as in the baseline, " if result.verdict in FAILS_RUN else ""
    return _test(*names, Skipped, result.verdict, excuse + message)


def junit(report: Report) -> str:
    tests: defaultdict[str, dict[str, TestCase]] = defaultdict(dict)
    for result in report.results.results:
        tests[result.config][result.case] = _test_of(report, result)
    for change in report.changes.all if report.changes else ():
        if change.kind == Kind.LOST:
            message = f"lost coverage: {change.move}"
            tests[change.config][change.case] = _test(change.config, change.case, Failure, "LOST", message)
    if alarm := alarm_of(report.results):
        tests["warpcheck"]["run"] = _test("warpcheck", "run", Error, "INCONCLUSIVE", alarm)

    document = JUnitXml("warpcheck")
    for config, cases in tests.items():
        suite = TestSuite(_legal(config))
        suite.add_testcases(cases.values())
        document.add_testsuite(suite)
    document.update_statistics()
    encoded = io.BytesIO()
    document.write(encoded)
    return encoded.getvalue().decode() + "\n"
