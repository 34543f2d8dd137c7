"""`warpcheck coverage` credits a form only where a passing case ran it."""

from harness import ONE_TARGET, warpcheck, wrap

from warpcheck.coverage import form_key


def reach(compiler, status):
    selection = ["--filter", "^simt/multiply_add/f32_apart$", "--forms", r"^(fma\.r[nz]\.f32|trap)$"]
    outcome = warpcheck("coverage", "--compiler", compiler, *ONE_TARGET, *selection)
    assert outcome.status == status
    return {words[1]: words[0] for words in map(str.split, outcome.out.splitlines()[1:]) if len(words) == 2}


def test_run_only_built_and_untested(tmp_path, clang):
    never = "ptx = ptx.replace('ret;', '{ .reg .pred p; mov.pred p, 0; @p trap; } ret;')"
    assert reach(wrap(tmp_path, clang, after=never), 0) == {
        "fma.rn.f32": "run",
        "fma.rz.f32": "untested",
        "trap": "built",
    }


def test_a_failing_case_covers_nothing(tmp_path, clang):
    compiler = wrap(tmp_path, clang, after="ptx = re.sub(r'st.global.*', '', ptx)")
    assert set(reach(compiler, 1).values()) == {"untested"}


def test_only_the_order_of_types_and_layouts_matters():
    form = form_key("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.u8.s32")
    assert form == form_key("mma.sync.aligned.row.col.m8n8k16.s32.s8.u8.s32.satfinite")
    assert form != form_key("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.u8.s8.s32")
    assert form != form_key("mma.sync.aligned.m8n8k16.col.row.satfinite.s32.s8.u8.s32")
