"""A package's builder may have no home folder that it can write, and has no network."""

import os
import subprocess

import pytest
from harness import BUILD, ONE_TARGET, start

from warpcheck.paths import cache_folder
from warpcheck.toolchains.libraries import find_toolkit

CASE = ["--filter", "^int/operator/add_s32$"]
ISOLATED = ["unshare", "--map-root-user", "--mount", "--net"]


def homeless(folder):
    """Not even root can make a folder inside a file."""
    return {"HOME": os.devnull, "XDG_CACHE_HOME": "", "WARPCHECK_CACHE": "", "TMPDIR": str(folder)}


@pytest.fixture
def local_run(clang):
    toolkit = find_toolkit("12.9", fetch=True).root
    return [BUILD / "warpcheck", "run", "--compiler", clang, "--cuda", toolkit, "--arch", "sm_80", "--on", "cpu", *CASE]


def test_without_a_home_the_cache_is_a_private_temporary_folder(tmp_path, local_run):
    outcome = start(local_run, environment=homeless(tmp_path))
    assert outcome.status == 0, outcome.out + outcome.err
    (cache,) = tmp_path.iterdir()
    assert cache.stat().st_mode & 0o777 == 0o700
    assert any((cache / "builds").iterdir())


def test_a_temporary_cache_that_others_can_write_is_refused(tmp_path, local_run):
    planted = tmp_path / f"warpcheck-cache-{os.geteuid()}"
    planted.mkdir()
    planted.chmod(0o777)
    outcome = start(local_run, environment=homeless(tmp_path))
    assert outcome.status == 2
    assert "set WARPCHECK_CACHE" in outcome.err
    assert not any(planted.iterdir())


def test_a_read_only_cache_still_gives_its_toolchains_with_no_network(tmp_path, local_run):
    read_only = [*ISOLATED, "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', cache_folder()]
    if subprocess.run([*read_only, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make namespaces")
    command = [*read_only, BUILD / "warpcheck", "run", "--compiler", "clang@21", *ONE_TARGET, "--offline", *CASE]
    outcome = start(command, environment={"TMPDIR": str(tmp_path)})
    assert outcome.status == 0, outcome.out + outcome.err
    assert "1 PASS" in outcome.out
