"""The manual's links lead somewhere, and it leaves out no page, command or verdict."""

import re

from harness import ROOT, warpcheck

from warpcheck.cli import COMMANDS
from warpcheck.results import Verdict

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in (README, *PAGES):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"


def test_nothing_is_left_out():
    manual = "".join(page.read_text() for page in PAGES)
    assert [page.name for page in PAGES if f"docs/{page.name}" not in README.read_text()] == []
    assert [command for command in COMMANDS if f"warpcheck {command}" not in manual] == []
    assert [verdict for verdict in Verdict if f"| {verdict} |" not in (ROOT / "docs/verdicts.md").read_text()] == []


def test_help_tells_of_its_own_command():
    assert "a file (coverage)" in warpcheck("coverage", "--help").out
    assert "your own tests" not in warpcheck("fuzz", "--help").out
