"""A full disk is never the compiler's fault, is not remembered, and costs no other output. Nor does a closed pipe."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from background import ending, started, verdicts_in
from harness import BUILD, run, start, warpcheck
from replay import CASE, OPTIONS, replaying

from warpcheck.building import cache
from warpcheck.cli import dispatch
from warpcheck.errors import SetupError
from warpcheck.files import write_text

ONE_CASE = [*OPTIONS, "--arch", "80", "--filter", f"^{CASE}$"]
RESULTS = '{"format": 1, "configs": [], "results": [{"case": "a/b", "config": "c", "verdict": "PASS"}]}'


@pytest.fixture
def on_small_disk(tmp_path):
    """Starts warpcheck where tmp_path/disk holds only so many KiB."""
    (tmp_path / "disk").mkdir()

    def run_there(size, *arguments, **options):
        mount = f'mount -t tmpfs -o size={size}k small {shlex.quote(str(tmp_path / "disk"))} && exec "$@"'
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
        if subprocess.run([*private, "true"], capture_output=True).returncode:
            pytest.skip("a small disk cannot be mounted here")
        results = tmp_path / "results.json"
        return start([*private, BUILD / "warpcheck", "run", *arguments, "--json", results], results, **options)

    return run_there


def test_a_scratch_folder_that_fills_up_under_ptxas(tmp_path, ptx, on_small_disk, own_cache):
    """ptxas then exits with 0, and says nothing."""
    fill = f'[ -z "$FILL" ] || {{ cp {ptx} "$(echo "$*" | sed "s/.*-o //")"; cat /dev/zero >"$FILL" 2>&-; exit 0; }}'
    options = ["--compiler", replaying(tmp_path / "clang++", ptx, before=fill), *ONE_CASE]
    small = {"TMPDIR": str(tmp_path / "disk"), "FILL": str(tmp_path / "disk/other")}
    outcome = on_small_disk(10_000, *options, environment=own_cache | small)
    assert (outcome.status, outcome.only["verdict"]) == (2, "UNRESOLVED")
    assert "No space left on device" in outcome.only["detail"]
    assert run(tmp_path, *options, environment=own_cache).status == 0


@pytest.mark.parametrize("size", [12, 200])
def test_a_scratch_folder_too_small_for_nvcc(tmp_path, on_small_disk, own_cache, size):
    small = {"TMPDIR": str(tmp_path / "disk")}
    outcome = on_small_disk(size, "--compiler", "nvcc@12.9", *ONE_CASE, environment=own_cache | small)
    assert (outcome.status, outcome.only["verdict"]) == (2, "UNRESOLVED")


def test_a_full_cache_costs_only_time(tmp_path, ptx, on_small_disk, own_cache):
    (tmp_path / "cache/builds").symlink_to(tmp_path / "disk")
    outcome = on_small_disk(4, "--compiler", replaying(tmp_path / "clang++", ptx), *ONE_CASE, environment=own_cache)
    assert (outcome.status, outcome.only["verdict"]) == (0, "PASS")


def test_no_damage_to_a_cache_entry_goes_unseen(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPCHECK_CACHE", str(tmp_path))
    parts = {"status": b"0", "output": b"some code"}
    cache.remember("key", parts, {})
    (entry,) = (path for path in tmp_path.rglob("*") if path.is_file())
    sound = entry.read_bytes()
    for index, byte in enumerate(sound):
        flipped = (sound[:index] + bytes([byte ^ bits]) + sound[index + 1 :] for bits in (1, 4, 6, 255))
        for damaged in (sound[:index], *flipped):
            entry.write_bytes(damaged)
            assert cache.recall("key") in (None, (parts, {}))


@pytest.mark.parametrize("full", ["json", "junit", "markdown", "html"])
def test_a_report_with_no_room_costs_no_other(tmp_path, full):
    (tmp_path / "in").write_text(RESULTS)
    others = [name for name in ("json", "junit", "markdown", "html") if name != full]
    options = [f"--{full}=/dev/full", *(f"--{name}={name}" for name in others)]
    outcome = warpcheck("merge", "in", *options, cwd=tmp_path, environment={"TMPDIR": str(tmp_path)})
    assert (outcome.status, "1 PASS" in outcome.out) == (2, True)
    assert "cannot write /dev/full: No space left on device" in outcome.err
    assert all((tmp_path / name).stat().st_size for name in others)
    (rescued,) = tmp_path.glob("warpcheck-results-*.json")
    assert (str(rescued) in outcome.err, verdicts_in(rescued)) == (True, (False, ["PASS"]))


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    (tmp_path / "in").write_text(RESULTS)
    (tmp_path / "page").write_text("older")
    outcome = start(
        ["prlimit", "--fsize=1000", BUILD / "warpcheck", "merge", "in", "--html", "page"],
        cwd=tmp_path,
        environment={"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (outcome.status, (tmp_path / "page").read_text()) == (2, "older")
    assert list(tmp_path.glob(".*")) == []


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_text(tmp_path / "link", "newer")
    assert ((tmp_path / "private").read_text(), (tmp_path / "private").stat().st_mode & 0o777) == ("newer", 0o600)


@pytest.mark.parametrize("place", ["/proc/out", "file/out", "x" * 300], ids=["no files there", "in a file", "too long"])
@pytest.mark.parametrize("option", ["run --json", "run --html", "run --keep", "bundle -o", "fuzz -o"])
def test_an_output_that_cannot_be_written_is_refused_first(tmp_path, monkeypatch, option, place):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    with pytest.raises((OSError, SetupError), match=place):
        dispatch([*option.split(), place, "--on", "cpu", "--compiler", "/no/such/compiler"])


@pytest.mark.parametrize(("stream", "status"), [("stdout", 2), ("stderr", 0)])
def test_a_closed_pipe(tmp_path, ptx, stream, status):
    reader, writer = os.pipe()
    os.close(reader)
    options = ["--compiler", replaying(tmp_path / "clang++", ptx), *ONE_CASE, "--json", tmp_path / "results.json"]
    with started([BUILD / "warpcheck", "run", *options], **{stream: writer}) as process:
        os.close(writer)
        assert (ending(process)[0], verdicts_in(tmp_path / "results.json")) == (status, (False, ["PASS"]))


def test_standard_output_on_a_full_disk(tmp_path):
    (tmp_path / "in").write_text(RESULTS)
    with (
        Path("/dev/full").open("w") as full,
        started([BUILD / "warpcheck", "merge", tmp_path / "in"], stdout=full) as one,
    ):
        assert ending(one) == (2, "warpcheck: cannot write to standard output: No space left on device\n")
