"""Each tool of a build misbehaves in each way. The tools replay recorded files, so that one run can hold them all."""

import shlex

import pytest
from harness import run
from replay import OPTIONS, replaying, script, toolkit_with

CASE = "^wmma/usage/divergent_mma_b1_s32_branch$"  # a tensor case, so its cubin is disassembled

# Shell code that is to copy $good to $out, and what a result must then say.
FAULTS = {
    "crashes": ('cat "$good" >"$out"; kill -SEGV $$', "crashed|Segmentation|status 139"),
    "is killed": ("kill -KILL $$", "Killed|status 137"),
    "fails silently": ('cat "$good" >"$out"; exit 3', "status 3"),
    "floods": ('cat "$good" >"$out"; yes >&2', "printing more than 64 MiB"),
    "writes no file": ('rm -f "$out"', "wrote no output"),
    "writes an empty file": (': >"$out"', "wrote no output"),
    "writes half a file": ('head -c $(($(wc -c <"$good") / 2)) "$good" >"$out"', "only part|syntax error"),
    "hangs": ('cat "$good" >"$out"; trap "exit 0" TERM; sleep 600', "did not end within"),
}
SOUND = 'cat "$good" >"$out"'
FIND_OUTPUT = 'for word; do [ "$last" = -o ] && out=$word; last=$word; done'


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    assert (
        run(folder, "--compiler", "clang@21", "--arch", "80", *OPTIONS, "--filter", CASE, "--keep", folder).status == 0
    )
    return {suffix: next(folder.rglob(f"usage.{suffix}")) for suffix in ("ptx", "cubin", "sass")}


def tool_options(folder, recorded, tool, behaviour):
    folder.mkdir()
    good = shlex.quote(str(recorded[{"compiler": "ptx", "ptxas": "cubin", "cuobjdump": "sass"}[tool]]))
    if tool == "compiler":
        code = f"good={good}; {FIND_OUTPUT}; {behaviour}; exit"
        return ["--compiler", replaying(folder / "clang++", recorded["ptx"], before=code)]
    if tool == "ptxas":
        code = f'good={good}; {FIND_OUTPUT}; case "$*" in *empty.ptx*) {SOUND} ;; *) {behaviour} ;; esac'
    else:
        code = f"good={good}; out=/dev/stdout; {behaviour.replace('rm -f', ':')}"
    return ["--cuda", toolkit_with(folder, **{tool: code})]


def results_of(folder, recorded, tool, behaviours, *arguments):
    """In the order of the behaviours."""
    varied = [tool_options(folder / str(index), recorded, tool, code) for index, code in enumerate(behaviours)]
    fixed = ["--cuda", "12.9"] if tool == "compiler" else ["--compiler", replaying(folder / "clang++", recorded["ptx"])]
    options = [*fixed, *(word for words in varied for word in words), "--arch", "80", "--on", "cpu", "--filter", CASE]
    outcome = run(folder, *options, *arguments)
    return outcome.status, outcome.document["results"]


# cuobjdump is not under test: warpcheck only reads through it.
@pytest.mark.parametrize(("tool", "status"), [("compiler", 1), ("ptxas", 1), ("cuobjdump", 2)])
def test_no_fault_passes(tmp_path, recorded, tool, status):
    behaviours = [SOUND, *(code for code, _ in FAULTS.values())]
    seen_status, (sound, *results) = results_of(tmp_path, recorded, tool, behaviours, "--timeout", "4", "-j", "2")
    assert sound["verdict"] == "PASS"
    seen = {
        name: (result["verdict"], any(text in result["detail"] for text in complaint.split("|")))
        for (name, (_, complaint)), result in zip(FAULTS.items(), results, strict=True)
    }
    verdicts = {name: "UNRESOLVED" if status == 2 else "TIMEOUT" if name == "hangs" else "FAIL" for name in FAULTS}
    assert (seen_status, seen) == (status, {name: (verdict, True) for name, verdict in verdicts.items()})


def test_what_is_no_fault_of_the_compiler(tmp_path, recorded):
    behaviours = {
        f"{SOUND}; (sleep 600 &)": "PASS",  # a daemon that keeps the pipe open, as a compile cache starts
        f"{SOUND}; head -c 2000000 /dev/zero | tr '\\0' '\\n'": "PASS",
        "kill -TERM $$": "UNRESOLVED",  # as a batch system ends a job
        f'{SOUND}; rm "$0"; exit 1': "UNRESOLVED",  # it vanishes in the middle of the run
    }
    _, results = results_of(tmp_path, recorded, "compiler", behaviours, "--timeout", "30")
    assert [result["verdict"] for result in results] == list(behaviours.values())


def test_a_warning_is_not_lost_in_long_output(tmp_path, recorded):
    late = f"{SOUND}; head -c 2000000 /dev/zero | tr '\\0' '\\n'; echo 'x.cu:1: warning: late'"
    status, (result,) = results_of(tmp_path, recorded, "compiler", [late])
    assert (status, result["verdict"], result["detail"]) == (1, "FAIL", "x.cu:1: warning: late")


def test_half_of_amd_assembly_does_not_pass(tmp_path, clang):
    halving = f"""{shlex.quote(str(clang))} "$@" || exit
{FIND_OUTPUT}
case $out in *multiply_add.s) truncate -s $(($(wc -c <"$out") / 2)) "$out" ;; esac"""
    options = ["--arch", "gfx90a", "--on", "cpu", "--fetch", "--filter", "^simt/multiply_add/f32_apart$"]
    outcome = run(tmp_path, "--compiler", script(tmp_path / "clang++", halving), *options)
    assert (outcome.status, outcome.only["verdict"]) == (1, "FAIL")
    assert "only part of its output" in outcome.only["detail"]


@pytest.mark.parametrize("ending", ["kill -SEGV $$", "exit 139", "exit 0"])
def test_a_breakdown_is_no_refusal_of_a_mistake(tmp_path, ptx, ending):
    test = tmp_path / "mistake.cu"
    test.write_text("// DIAGNOSES: wrong no such thing\n")
    refusal = f'case "$*" in *-DWRONG*) echo "error: no such thing"; {ending} ;; esac'
    compiler = replaying(tmp_path / "clang++", ptx, before=refusal)
    outcome = run(tmp_path, test, "--compiler", compiler, "--arch", "80", *OPTIONS)
    assert (outcome.status, outcome.only["verdict"]) == (1, "FAIL")
    assert "broke down" in outcome.only["detail"]
