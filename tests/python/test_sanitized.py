"""Real compilers' code for every family, run by the worker that is built with AddressSanitizer and UBSan."""

import sys

from harness import BUILD, start

FAMILIES = "abi async atomic b1 cluster convert cutlass float int math memory mfma mma regression simt warp wgmma wmma"


def test_the_suite_is_clean(tmp_path):
    """The quick matrix builds the same code, so one of the two finds it in the cache."""
    results = tmp_path / "results.json"
    command = [sys.executable, "-m", "warpcheck", "run", "--compiler", "clang@21", "--cuda", "12.9", "--fetch"]
    command += ["--arch", "sm_90a,gfx90a", "--on", "cpu", "--timeout", "200", "--json", results]
    command += ["--filter", f"^({FAMILIES.replace(' ', '|')})/"]
    outcome = start(command, results, {"WARPCHECK_BUILD": str(BUILD / "asan")})
    assert outcome.status == 0, outcome.out + outcome.err
    passed = {result["case"].partition("/")[0] for result in outcome.document["results"] if result["verdict"] == "PASS"}
    assert passed == set(FAMILIES.split())
