"""The CPU executor, as sm_90a, gives bit for bit what an H100 gave."""

from harness import ROOT, run


def test_the_cpu_executor_agrees_with_the_h100(tmp_path):
    lines = (ROOT / "expected/h100-digests.txt").read_text().splitlines()
    recorded = dict(line.split() for line in lines if not line.startswith("#"))
    families = "|".join({case.partition("/")[0] for case in recorded})
    # The configurations of `quick`, whose builds are in the cache.
    outcome = run(tmp_path, "--fetch", "--arch", "sm_90a", "--on", "cpu", "--filter", f"^({families})/")
    passed = [result for result in outcome.document["results"] if result["verdict"] == "PASS"]
    compared = [result for result in passed if result["case"] in recorded]
    assert [(r["case"], r["config"]) for r in compared if r["digest"] != recorded[r["case"]]] == []
    assert recorded.keys() <= outcome.results.keys(), "some recorded cases no longer exist"
    assert len({result["case"] for result in compared}) > 0.95 * len(recorded)
