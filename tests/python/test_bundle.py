"""A bundle reaches the verdicts of a run, wherever it is unpacked and with nothing installed."""

import shutil
import subprocess

import pytest
from harness import ONE_TARGET, run, start, warpcheck

CASES = ["--compiler", "clang@21", *ONE_TARGET, "--filter", "^simt/multiply_add/|^cutlass/no_version"]


@pytest.fixture
def bundle(tmp_path):
    assert warpcheck("bundle", *CASES, "-o", tmp_path / "cases.tar.gz").status == 0
    (tmp_path / "another place").mkdir()
    assert start(["tar", "-xf", "../cases.tar.gz"], cwd=tmp_path / "another place").status == 0
    return tmp_path / "another place" / "cases"


def start_bundle(bundle, *arguments):
    return start([bundle / "run", *arguments], bundle.parent / "results.json", cwd=bundle.parent)


def test_it_agrees_with_run_and_the_runner_reads_its_results(tmp_path, bundle):
    direct, packed = run(tmp_path, *CASES), start_bundle(bundle)
    assert set(direct.verdicts().values()) == {"PASS", "XFAIL"}
    assert (packed.status, packed.results) == (0, direct.results)
    merged = warpcheck("merge", bundle.parent / "results.json")
    assert (merged.status, merged.out) == (0, direct.out)


def test_it_needs_nothing_on_path(bundle):
    assert subprocess.run([bundle / "run"], cwd=bundle, env={"PATH": "/nowhere"}).returncode == 0


def test_it_exits_1_where_run_would(tmp_path):
    warpcheck("bundle", *CASES, "--no-known-issues", "-o", tmp_path / "bundle")
    assert start_bundle(tmp_path / "bundle").status == 1
    assert warpcheck("merge", tmp_path / "results.json").status == 1


def test_stale_expected_results_are_unresolved(bundle):
    expected = bundle / "expected/simt/multiply_add.txt"
    expected.write_text(expected.read_text().replace("\nf32_apart  bounded  ", "\nf32_apart  bounded  0"))
    outcome = start_bundle(bundle)
    assert (outcome.status, outcome.verdicts()["f32_apart"], outcome.verdicts()["f64_apart"]) == (
        2,
        "UNRESOLVED",
        "PASS",
    )


def test_lost_code_is_unresolved(bundle):
    shutil.rmtree(bundle / "code")
    outcome = start_bundle(bundle)
    assert (outcome.status, set(outcome.verdicts().values())) == (2, {"UNRESOLVED"})


def test_a_plan_that_was_cut_short_is_refused(bundle):
    (bundle / "plan").write_text("".join((bundle / "plan").read_text().splitlines(keepends=True)[:-3]))
    outcome = start_bundle(bundle)
    assert outcome.status == 2
    assert "cut short" in outcome.err


def test_it_overwrites_no_folder(tmp_path):
    (tmp_path / "precious").touch()
    assert warpcheck("bundle", *CASES, "-o", tmp_path).status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["precious"]
