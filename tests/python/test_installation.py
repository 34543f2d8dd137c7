"""What pip installs works from any folder, with nothing of the checkout in reach."""

import sys
from pathlib import Path

import pytest
from harness import ONE_TARGET, ROOT, start

INSTALLED = Path(sys.executable).with_name("warpcheck")
NO_CHECKOUT = {"PYTHONPATH": "", "WARPCHECK_BUILD": ""}


@pytest.mark.skipif(not INSTALLED.exists(), reason="./run-tests.sh installs it")
def test_the_installed_package_holds_all_that_it_needs(tmp_path):
    command = [INSTALLED, "run", "--compiler", "clang@21", *ONE_TARGET, "--filter", "^simt/multiply|host_and_device"]
    outcome = start([*command, "--keep", "kept"], environment=NO_CHECKOUT, cwd=tmp_path)
    assert outcome.status == 0, outcome.out + outcome.err
    commands = next(tmp_path.glob("kept/**/multiply_add.sh")).read_text()
    assert "site-packages" in commands
    assert str(ROOT / "kernels") not in commands
