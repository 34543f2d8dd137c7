"""A slip gets one line that names it and the nearest valid value, and a file as people save it reads as a clean one.
For speed, the command line is called in this process."""

import codecs
import json
import shlex

import pytest
from harness import warpcheck

from warpcheck.cli import dispatch
from warpcheck.errors import SetupError
from warpcheck.programs.discovery import find_tests
from warpcheck.programs.lit_features import why_ruled_out
from warpcheck.results import read_results
from warpcheck.suite.known_issues import read_known_issues
from warpcheck.toolchains.arch import matches
from warpcheck.toolchains.matrix import Matrix, choose_matrix
from warpcheck.toolchains.resolve import resolve

ISSUE = {"id": "x", "cases": "^simt/", "verdict": "FAIL", "stage": "run", "signature": "x", "reason": "é"}
RESULT = {"case": "a/b", "config": "c", "verdict": "PASS", "detail": "é"}


def complaint(*words):
    with pytest.raises(SetupError) as raised:
        dispatch(list(map(str, words)))
    assert "\n" not in str(raised.value)
    return str(raised.value)


def issue_text(**changes):
    return "[[issue]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in (ISSUE | changes).items())


def results_text(**changes):
    return json.dumps({"format": 1, "configs": [], "results": [RESULT | changes]}, indent=1, ensure_ascii=False) + "\n"


def saved(folder, name, content):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize(
    ("command", "typed", "meant"),
    [
        ("{}", "rnu", "run"),
        ("{}", "RUN", "run"),
        ("run {} 80", "--arhc", "--arch"),
        ("bisect {} 19 clang simt/x", "--form", "--from"),
        ("run --on {}", "gpuu", "gpu"),
        ("bisect {} simt/x", "clnag", "clang"),
        ("bisect clang simt/x --find {}", "brake", "break"),
        ("repro {}", "simt/multiply_add/f32_aprt", "simt/multiply_add/f32_apart"),
        ("list --filter {}", "wmaa", "wmma"),
        ("list --filter {}", "^WMMA/", "^wmma/"),
        ("list --filter {}", "simt/multiply_ad/", "simt/multiply_add/"),
        ("list --filter {}", "*mma*", ".*mma.*"),
        ("list --configs --arch {}", "sm_08", "sm_80"),
        ("list --configs --arch {}", "sm_8o", "sm_80"),
        ("exec --arch {} program", "sm_91", "sm_90"),
        ("list --configs --flags {}", "O3", "O2"),
        ("list --configs --flags {}", "fastmath", "fast-math"),
        ("list --configs --matrix {}", "ful", "full"),
        ("list --configs --stdlib {}", "libcxx", "libc++"),
        ("list --configs --compiler {}", "clang21", "clang@21"),
        ("list --configs --compiler clang@{}", "91", "19"),
        ("list --configs --compiler clang@21 --cuda {}", "12,9", "12.9"),
        ("list --configs --compiler clang@21 --cuda {}", "21.9", "12.9"),
        ("list --configs --compiler clang@21 --arch gfx90a --matrix {}", "Quick", "quick"),
    ],
)
@pytest.mark.usefixtures("clang")
def test_a_slip_on_the_command_line(command, typed, meant):
    said = complaint(*shlex.split(command.format(typed)))
    assert typed in said
    assert said.endswith(f"did you mean {meant!r}?")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --retries 200", "'200' is not a whole number from 0 to 99"),
        ("run --timeout 5s", "'5s' is not a number of seconds"),
        ("run --timeout nan", "'nan' is not a number of seconds"),
        ("run --filter a{99999999999}", "is no regular expression"),
        ("run --filter [[:digit:]]", "POSIX class [:digit:]"),
        ("list --configs --arch 52;80", "sm_52 is too old"),
        ("list --configs --matrix .", "it is a folder"),
        ("list --configs --compiler=", "name is empty"),
    ],
)
def test_a_value_that_is_near_nothing(command, cause):
    assert cause in complaint(*command.split())


@pytest.mark.parametrize(
    ("option", "content", "said"),
    [
        ("--matrix", 'archs = ["80"]', "unknown key 'archs': did you mean 'arch'?"),
        ("--matrix", '[matrix]\narch = "80"', "unknown key 'matrix': choose from compiler, arch,"),
        ("--matrix", 'combine = "pair"', "combine: unknown value 'pair': did you mean 'pairs'?"),
        ("--matrix", "cuda = 12.9", 'write "12.9" in quotes'),
        ("--matrix", "arch = sm_80", "is not TOML: Invalid value (at line 1"),
        ("--matrix", 'arch = "80"'.encode("utf-16"), "save it as UTF-8"),
        ("--known-issues", issue_text(verdict="FIAL"), "verdict: unknown value 'FIAL': did you mean 'FAIL'?"),
        ("--known-issues", issue_text(ptx=">=8"), "ptx: '>=8' is no version"),
        ("--known-issues", issue_text(cases="a{99999999999}"), "is no regular expression"),
        ("--baseline", results_text(verdict="PAS"), "entry 1: verdict: unknown value 'PAS': did you mean 'PASS'?"),
        ("--baseline", results_text()[:-20], "Invalid JSON"),
        ("--baseline", results_text().encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_slip_in_a_file(tmp_path, option, content, said):
    path = saved(tmp_path, "mine.txt", content)
    line = complaint("run", "--on", "cpu", option, path)
    assert line.startswith(str(path))
    assert said in line


def test_a_known_issue_that_can_never_apply_is_pointed_out(tmp_path):
    issues = saved(tmp_path, "issues.toml", issue_text(cases="^smit/", arch="sm_81"))
    said = warpcheck("run", "--known-issues", issues, "--compiler", "/no/such/compiler").err
    assert "known issue x: no case matches '^smit/': did you mean '^simt/'?" in said
    assert "known issue x: unknown architecture 'sm_81': did you mean 'sm_80'?" in said


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("// CHECK_CODE: kernel mma", "unknown directive 'CHECK_CODE:': did you mean 'CHECK-CODE:'?"),
        ("// REQUIRE: nvcc", "did you mean 'REQUIRES:'?"),
        ("// XFAIL : nvcc", "did you mean 'XFAIL:'?"),
        ("// REQUIRES: clnag", "unknown feature 'clnag': did you mean 'clang'?"),
        ("// UNSUPPORTED: sm_8O", "unknown architecture 'sm_8O': did you mean 'sm_80'?"),
        ("// RUN: true\r// RUN: false\r", "ends its lines with CR alone"),
        ("// DIAGNOSES: wrong (", "'(' is no regular expression"),
        ("int main() {}".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_slip_in_a_test(tmp_path, content, said):
    (test,) = find_tests([saved(tmp_path, "test.cu", content)])
    assert said in test.directives.problem


def test_what_is_not_nearly_ours_is_left_to_lit(tmp_path):
    lines = "// UNSUPPORTED: nvrtc, msvc, pre-sm-70, sm_60\n// RUN: FileCheck %s\n// CHECK-ONE: x\n// NOTE: y\n"
    (test,) = find_tests([saved(tmp_path, "test.cu", lines)])
    assert test.directives.problem is None


@pytest.mark.parametrize("spelling", ["SM_80", "sm80", "8.0"])
@pytest.mark.usefixtures("clang")
def test_an_architecture_is_the_same_in_every_file(tmp_path, spelling):
    matrix = Matrix(compiler=[["clang@21"]], cuda=["12.9"], arch=[spelling], flags=["O2"])
    (config,) = resolve(matrix, {"arch"}, True, None).configs
    assert config.arch == "sm_80"
    issue = read_known_issues([saved(tmp_path, "issues.toml", issue_text(arch=[spelling, f"{spelling}+"]))])[-1]
    assert [matches(arch, pattern) for arch in ("sm_80", "sm_90a") for pattern in issue.arch] == [1, 1, 0, 1]
    (test,) = find_tests([saved(tmp_path, "test.cu", f"// REQUIRES: {spelling} && {spelling}+ && sm_60+")])
    assert why_ruled_out(test.directives, config) is None


WAYS_TO_SAVE = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text,
    "no last newline": lambda text: text.removesuffix(b"\n"),
    "blank lines at the end": lambda text: text + b"\n\n",
}


def reference_of(path):
    return find_tests([saved(path.parent, "test.cu", "")])[0].expected_output()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"3\rexit 0\r", "CR alone"), ("3\nexit 0\n".encode("utf-16"), "UTF-16"), (b"3\n", "exit 0")]
)
def test_a_reference_output_that_cannot_be_meant(tmp_path, content, cause):
    with pytest.raises(SetupError, match=cause):
        reference_of(saved(tmp_path, "test.reference_output", content))


def directives_of(path):
    directives = find_tests([path])[0].directives
    return directives.requires, directives.checks, [line.command for line in directives.script], directives.problem


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("matrix.toml", 'arch = [80]\nflags = "O0"\n', lambda path: choose_matrix(str(path), {})),
        ("issues.toml", issue_text(), lambda path: read_known_issues([path])),
        ("results.json", results_text(), read_results),
        ("test.reference_output", "é\n\n3\nexit 0\n", reference_of),
        ("test.cu", "// REQUIRES: nvcc\n// RUN: a \\\n// RUN: b\n// CHECK-CODE: kernel mma\n", directives_of),
    ],
    ids=["matrix", "known issues", "results", "reference output", "test"],
)
def test_a_file_as_people_save_it(tmp_path, way, name, text, read):
    clean, other = (
        saved(tmp_path / "clean", name, text),
        saved(tmp_path / "other", name, WAYS_TO_SAVE[way](text.encode())),
    )
    assert read(other) == read(clean)
