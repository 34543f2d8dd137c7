"""Two runs side by side: what counts as worse, which configurations line up, and what changed in the code."""

import json

import pytest
from harness import run_with, warpcheck
from replay import ADDEND_LOST, CASE, replaying

from warpcheck.comparison.changes import Changes, Kind
from warpcheck.comparison.lineup import line_up
from warpcheck.results import ConfigRecord, Results


def document(state, config="clang-21/sm_80/O2"):
    """Holds only the keys that the format fixes. `state` is "VERDICT [PLACE]", or "missing"."""
    verdict, _, place = state.partition(" ")
    common = {"config": config, "stage": None, "detail": ""}
    results = [{"case": "a/steady", "verdict": "PASS", "ran_on": "cpu", **common}]
    if verdict != "missing":
        results.append({"case": "a/moving", "verdict": verdict, "ran_on": place or None, **common})
    return {"format": 1, "configs": [], "results": results}


def saved(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("old", "new", "kind", "status"),
    [
        ("PASS cpu", "PASS cpu", None, 0),
        ("PASS H100", "PASS A100", None, 0),
        ("FAIL cpu", "FAIL cpu", None, 0),
        ("XFAIL cpu", "XFAIL cpu", None, 0),
        ("UNSUPPORTED", "missing", None, 0),
        ("PASS cpu", "FAIL cpu", Kind.NEW_FAILURE, 1),
        ("PASS cpu", "DISABLED", Kind.NEW_FAILURE, 1),
        ("PASS cpu", "XFAIL cpu", Kind.NEW_FAILURE, 1),
        ("XFAIL cpu", "FAIL cpu", Kind.NEW_FAILURE, 1),
        ("XFAIL cpu", "XPASS cpu", Kind.NEW_FAILURE, 1),
        ("XPASS cpu", "FAIL cpu", Kind.NEW_FAILURE, 1),
        ("UNRESOLVED", "FAIL cpu", Kind.NEW_FAILURE, 1),
        ("missing", "TIMEOUT cpu", Kind.NEW_FAILURE, 1),
        ("PASS cpu", "missing", Kind.LOST, 1),
        ("PASS cpu", "UNSUPPORTED", Kind.LOST, 1),
        ("PASS cpu", "BUILT", Kind.LOST, 1),
        ("PASS H100", "PASS cpu", Kind.LOST, 1),
        ("BUILT", "missing", Kind.LOST, 1),
        ("PASS cpu", "UNRESOLVED", Kind.UNRESOLVED, 2),
        ("FAIL cpu", "TIMEOUT cpu", Kind.DIFFERENT, 0),
        ("FAIL cpu", "PASS cpu", Kind.FIXED, 0),
        ("FAIL H100", "PASS cpu", Kind.DROPPED, 0),
        ("FAIL cpu", "BUILT", Kind.DROPPED, 0),
        ("PASS cpu", "PASS H100", Kind.GAINED, 0),
    ],
)
def test_what_each_change_means(old, new, kind, status):
    changes = Changes(Results.model_validate(document(old)), Results.model_validate(document(new)))
    assert ([change.kind for change in changes.all], changes.exit_status()) == ([kind] if kind else [], status)


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        ("clang-21,cuda-12.9 nvcc-12.9", "nvcc-13.0 clang-22,cuda-13.0", "nvcc-12.9 clang-21,cuda-12.9"),
        ("clang-20 clang-21", "clang-21 clang-22", "clang-21 clang-20"),
        ("clang-9 clang-21", "clang-22", "clang-21"),
        ("clang-21", "clang-21 clang-22", "clang-21 -"),
        ("nvcc-12.9", "clang-21", "nvcc-12.9"),
        ("nvcc-12.9 clang-21", "clang-21 clang-22", "clang-21 -"),
    ],
)
def test_toolchains_line_up(old, new, pairs):
    before, after = ([ConfigRecord(id=f"{name}/sm_80/O2") for name in names.split()] for names in (old, new))
    found = line_up(before, after)
    assert [found.get(config.id, "-").partition("/")[0] for config in after] == pairs.split()


def test_another_architecture_or_flag_set_stands_in_for_nothing():
    others = [ConfigRecord(id="clang-21/sm_90/O2"), ConfigRecord(id="clang-21/sm_80/O0")]
    assert line_up([ConfigRecord(id="clang-21/sm_80/O2")], others) == {}


@pytest.mark.parametrize(
    ("state", "status", "said"),
    [
        ("PASS cpu", 0, "No verdict has changed"),
        ("FAIL cpu", 1, "PASS -> FAIL: a/moving"),
        ("missing", 1, "Lost coverage: 1"),
    ],
)
def test_the_command(tmp_path, state, status, said):
    old = saved(tmp_path / "old.json", document("PASS cpu"))
    outcome = warpcheck("diff", old, saved(tmp_path / "new.json", document(state, "clang-22/sm_80/O2")))
    assert (outcome.status, said in outcome.out) == (status, True)


def test_a_known_issue_that_is_new_to_the_baseline_is_explained(tmp_path):
    def holding(name, **result):
        result |= {"case": "int/fold/widen_shl_sign_s32", "config": "c"}
        configs = [{"id": "c", "options": ["--compiler", "clang@22"]}]
        return saved(tmp_path / name, {"format": 1, "configs": configs, "results": [result]})

    old, new = holding("old", verdict="PASS"), holding("new", verdict="XFAIL", issue="mulwide-topbit")
    printed = warpcheck("diff", old, new, "--html", tmp_path / "page").out
    assert "known issue: mulwide-topbit" in printed
    for report in (printed, (tmp_path / "page").read_text()):
        assert "a mul.wide by the top bit" in report
        assert "--no-known-issues" in report


def test_an_unfinished_run_is_never_clean():
    old = Results.model_validate(document("PASS cpu"))
    assert Changes(old, old.model_copy(update={"incomplete": True})).exit_status() == 2


def test_a_bad_baseline_is_refused_before_any_work(tmp_path):
    outcome = warpcheck(
        "run", "--compiler", "/nowhere/clang", "--baseline", saved(tmp_path / "old.json", {"format": 1})
    )
    assert (outcome.status, "old.json" in outcome.err) == (2, True)


def test_a_baseline_excuses_only_its_own_failures(tmp_path, ptx):
    good, bad = replaying(tmp_path / "good", ptx), replaying(tmp_path / "bad", ptx, ADDEND_LOST, version=22)
    passing = saved(tmp_path / "passing.json", run_with(tmp_path, good, CASE).document)
    worse = run_with(tmp_path, bad, CASE, "--baseline", passing)
    assert (worse.status, "PASS -> FAIL (compare)" in worse.out) == (1, True)
    same = run_with(tmp_path, bad, CASE, "--baseline", saved(tmp_path / "failing.json", worse.document))
    assert (same.status, same.only["verdict"], "rerun:" in same.out) == (0, "FAIL", False)


def test_code_that_changed_under_the_same_verdict(tmp_path, ptx):
    def kept(name, edit=""):
        run_with(tmp_path, replaying(tmp_path / f"{name}.sh", ptx, edit), CASE, "--keep", tmp_path / name)
        return tmp_path / name

    old = kept("old")
    commented = warpcheck("diff", "--code", old, kept("commented", "s@ret;@ret; // the end@"))
    assert "0 of the 1 kernels" in commented.out

    kept(
        "new", "s/^\\sret;/{ .local .b32 l[64]; .reg .b64 g; cvta.local.u64 g, l; st.volatile.b32 [g+252], 0; }\\nret;/"
    )
    outcome = warpcheck("diff", "--patch", old, tmp_path / "results.json")
    assert outcome.status == 0
    for part in (f"{CASE} in clang-21", "code +1 -0 lines", "+{ .local .b32", "bytes of stack 0 -> 256"):
        assert part in outcome.out
