"""Whatever a program prints and however a file is named, it stays text in every report, and in the commands shown."""

import os
from xml.etree import ElementTree

import pytest
from harness import run, start, warpcheck
from replay import OPTIONS, replaying

# Markup of each format, a terminal's escape, the shell's expansions, and a byte that is not UTF-8.
NAME = os.fsdecode(b"<img src=x> [bold red]*a* ]]> \x1b]0;title\x07 $(touch made) `touch made` it's \xe9")
TESTS = {
    NAME: r"// RUN: printf '<script>x</script> ``` \033[2J \351 \0 \357\277\276'; false",
    "floods": "// RUN: yes",
    "trailing_space": "// RUN: echo 3",
    "crashes_under_not": "// RUN: not sh -c 'kill -SEGV $$'",
    "is_to_crash": "// RUN: not --crash sh -c 'kill -SEGV $$'",
    "meets_a_full_disk": "// RUN: echo x >/dev/full",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("text")


@pytest.fixture(scope="module")
def outcome(folder, ptx):
    (folder / "tests").mkdir()
    for name, text in TESTS.items():
        (folder / "tests" / f"{name}.cu").write_text(text + "\n")
    (folder / "tests/trailing_space.reference_output").write_text("3 \nexit 0\n")
    options = ["--compiler", replaying(folder / "it's $(touch made) \x1b[2J", ptx), *OPTIONS, "--arch", "80"]
    reports = [f"--{name}={folder / name}" for name in ("html", "junit", "markdown")]
    return run(folder, folder / "tests", *options, *reports, "--keep", folder / os.fsdecode(b"kept \xe9"))


def test_each_gets_its_verdict(outcome):
    assert outcome.verdicts() == {
        NAME.replace("\udce9", r"\xe9"): "FAIL",
        "floods": "FAIL",
        "trailing_space": "FAIL",
        "crashes_under_not": "FAIL",
        "is_to_crash": "PASS",
        "meets_a_full_disk": "UNRESOLVED",
    }
    assert "printing more than 64 MiB" in outcome.results["tests/floods"]["detail"]
    assert "only in the spaces at its end" in outcome.results["tests/trailing_space"]["detail"]


def test_the_terminal(folder, outcome):
    for text in (outcome.out, warpcheck("list", folder / "tests").out):
        assert r"[bold red]*a* ]]> \x1b]0;title\x07" in text
        assert (text + outcome.err).replace("\n", "").isprintable()


def test_a_terminal_that_knows_only_ascii(folder, outcome):
    merged = warpcheck("merge", folder / "results.json", environment={"PYTHONIOENCODING": "ascii"})
    assert (merged.status, merged.out.isascii()) == (outcome.status, True)


def test_the_files(folder, outcome):
    page, summary = (folder / "html").read_text(), (folder / "markdown").read_text()
    assert ("<img" in page, "<script>x" in page, "&lt;script&gt;x" in page) == (False, False, True)
    assert r"\<img src=x\> \[bold red\]\*a\*" in summary
    assert "````\n<script>x</script> ``` " in summary
    names = [test.get("name") for test in ElementTree.parse(folder / "junit").iter("testcase")]
    assert len(names) == len(outcome.results)
    assert any(name.startswith("tests/<img src=x> [bold red]*a* ]]>") for name in names)


def test_the_command_that_is_shown_runs_that_case_and_nothing_else(folder, outcome):
    command = next(line for line in outcome.out.splitlines() if "rerun: " in line and "img" in line)
    again = start(["bash", "-c", command.partition("rerun: ")[2]], cwd=folder)
    assert (again.status, "1 result: 1 FAIL" in again.out) == (1, True)
    assert list(folder.rglob("made")) == []


def test_an_option_that_no_results_file_could_hold_is_refused(tmp_path, ptx):
    compiler = replaying(tmp_path / os.fsdecode(b"clang\xe9"), ptx)
    refused = run(tmp_path, "--compiler", compiler, *OPTIONS, "--arch", "80", "--filter", "^simt/")
    assert (refused.status, r"clang\xe9 is not UTF-8" in refused.err) == (2, True)
