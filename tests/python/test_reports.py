"""JUnit, Markdown and HTML, from one run in which a compiler goes wrong in several ways."""

import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from harness import run_with, warpcheck, wrap

CASES = "^simt/(gemm/f32_row_row_tile8|multiply_add/(f32|f64|s32)_apart)$"
HOSTILE = "error: </pre><script>document.title='taken'</script> ``` ]]> \x01 &amp;"
NO_PRODUCT_IN_ROW_2 = (
    "if 'tile8' in selection: ptx = re.sub(r'st.global[^;]*;', "
    "r'{ .reg .pred p; .reg .b32 y; mov.u32 y, %tid.y; setp.ne.u32 p, y, 2; @p \\g<0> }', ptx)"
)


@pytest.fixture(scope="module")
def reports(tmp_path_factory, clang):
    folder = tmp_path_factory.mktemp("reports")
    refusing = f"if '32_apart' in selection: sys.exit({HOSTILE!r})"
    formats = [word for name in ("junit", "markdown", "html") for word in (f"--{name}", folder / name)]
    outcome = run_with(folder, wrap(folder, clang, refusing, NO_PRODUCT_IN_ROW_2), CASES, *formats)
    assert outcome.verdicts() == {
        "f32_row_row_tile8": "FAIL",
        "f32_apart": "FAIL",
        "f64_apart": "PASS",
        "s32_apart": "FAIL",
    }
    return folder


def junit_outcomes(path):
    tests = ElementTree.parse(path).iter("testcase")
    return {test.get("name").rpartition("/")[2]: "".join(child.tag for child in test) for test in tests}


def test_junit_has_a_test_for_each_result(reports):
    failures = dict.fromkeys(["f32_row_row_tile8", "f32_apart", "s32_apart"], "failure")
    assert junit_outcomes(reports / "junit") == {**failures, "f64_apart": ""}
    root = ElementTree.parse(reports / "junit").getroot()
    assert (root.get("tests"), root.get("failures")) == ("4", "3")
    assert any("</pre><script>" in failure.text for failure in root.iter("failure"))


def test_junit_fails_where_the_baseline_does(reports, tmp_path):
    document = json.loads((reports / "results.json").read_text())
    document["results"] = [result for result in document["results"] if result["verdict"] != "PASS"]
    (tmp_path / "new.json").write_text(json.dumps(document))
    warpcheck("diff", reports / "results.json", tmp_path / "new.json", "--junit", tmp_path / "junit")
    old_failures = dict.fromkeys(["f32_row_row_tile8", "f32_apart", "s32_apart"], "skipped")
    assert junit_outcomes(tmp_path / "junit") == {**old_failures, "f64_apart": "failure"}


def test_markdown_shows_each_cause_once_and_keeps_text_as_text(reports):
    summary = (reports / "markdown").read_text()
    assert summary.startswith("## warpcheck: failed")
    assert len(re.findall("^### FAIL", summary, re.MULTILINE)) == 2
    assert "<script>" in summary
    assert "<script>" not in re.sub(r"^(`{3,})\n.*?^\1$", "", summary, flags=re.MULTILINE | re.DOTALL)


def test_the_page_draws_the_wrong_rows_and_needs_no_other_file(reports):
    page = (reports / "html").read_text()
    assert not re.search(r"\b(src|href)=|@import", page)
    rows = {int(row) for row in re.findall(r"M\d+ (\d+)h", re.search(r'class="wrong" d="([^"]*)"', page)[1])}
    assert rows
    assert {row % 8 for row in rows} == {2}
    for part in (".entry k_f32_row_row_tile8", "-DWC_WITH_f32_row_row_tile8=1", "--filter", "as before the launch"):
        assert part in page


USING_THE_PAGE = """<script>
const shown = () => [...document.querySelectorAll(".result")].filter((one) => one.checkVisibility()).length;
const seen = {title: document.title, first: shown()};
document.querySelector("#grid button").click();
seen.clicked = shown();
form.elements.text.value = "S32_APART";
form.dispatchEvent(new Event("input"));
seen.searched = shown();
form.reset();
seen.cleared = shown();
seen.drawn = document.querySelector(".wrong").getBoundingClientRect().width > 50;
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_in_a_browser(reports, tmp_path):
    page = tmp_path / "page.html"
    page.write_text((reports / "html").read_text().replace("</body>", f"{USING_THE_PAGE}</body>"))
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [*browser, f"--user-data-dir={tmp_path}/profile", "--dump-dom", f"{page.as_uri()}#text=tile8"]
    dumped = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})", dumped)[1]))
    assert seen == {"title": "warpcheck: failed", "first": 1, "clicked": 3, "searched": 1, "cleared": 3, "drawn": True}


def test_keys_of_a_later_release_survive_a_merge(tmp_path):
    result = {"case": "a/b", "config": "c", "verdict": "PASS", "stage": None, "ran_on": "cpu", "detail": "", "new": [1]}
    source, merged = tmp_path / "later.json", tmp_path / "merged.json"
    source.write_text(json.dumps({"format": 1, "configs": [{"id": "c"}], "results": [result]}))
    assert warpcheck("merge", source, "--json", merged, json_path=merged).only == result
