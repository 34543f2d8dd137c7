"""What pip or CMake installs works from any folder, with nothing of the checkout in reach."""

import sys
from pathlib import Path

import pytest
from harness import BUILD, ONE_TARGET, ROOT, start

INSTALLED = Path(sys.executable).with_name("warpcheck")
NO_CHECKOUT = {"PYTHONPATH": "", "WARPCHECK_BUILD": ""}


def commands_run_by(installed, folder):
    command = [installed, "run", "--compiler", "clang@21", *ONE_TARGET, "--filter", "^simt/multiply|host_and_device"]
    outcome = start([*command, "--keep", "kept"], environment=NO_CHECKOUT, cwd=folder)
    assert outcome.status == 0, outcome.out + outcome.err
    commands = next(folder.glob("kept/**/multiply_add.sh")).read_text()
    assert str(ROOT / "kernels") not in commands
    return commands


@pytest.mark.skipif(not INSTALLED.exists(), reason="./run-tests.sh installs it")
def test_the_installed_package_holds_all_that_it_needs(tmp_path):
    assert "site-packages" in commands_run_by(INSTALLED, tmp_path)


def test_what_cmake_installs_can_be_moved(tmp_path):
    assert start(["cmake", "--install", BUILD, "--prefix", tmp_path / "staged"]).status == 0
    prefix = (tmp_path / "staged").rename(tmp_path / "final place")
    installed = prefix / "bin/warpcheck"
    assert str(prefix) in commands_run_by(installed, tmp_path)
    listing = start([installed, "list", "--ctest", "--compiler", "clang@21", *ONE_TARGET], environment=NO_CHECKOUT)
    assert str(installed) in listing.out  # as in each command that it prints
