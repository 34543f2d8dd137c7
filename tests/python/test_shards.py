"""Shards, and a real single-node Slurm on loopback, give the results of one whole run."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest
from background import ending, has_ended, pid_in, started, verdicts_in, wait_until
from harness import BUILD, run, warpcheck
from replay import CASE, OPTIONS, replaying

CASES = ["--fetch", "--compiler", "clang@21", "--arch", "75,80", "--on", "cpu", "--filter", "^simt/(mul|gemm).*/f64"]
SLURM_PATH = os.environ["PATH"] + ":/usr/sbin"


def test_shards_add_up_to_the_whole_and_a_missing_one_fails(tmp_path):
    parts = [tmp_path / f"{index}.json" for index in (1, 2, 3)]
    for index, part in enumerate(parts, 1):
        assert warpcheck("run", *CASES, "--shard", f"{index}/3", "--json", part).status == 0
    merged = warpcheck("merge", *parts, "--json", tmp_path / "all.json", json_path=tmp_path / "all.json")
    assert merged.status == 0
    assert sorted(map(str, merged.document["results"])) == sorted(map(str, run(tmp_path, *CASES).document["results"]))

    lacking = warpcheck("merge", parts[0], parts[2])
    assert (lacking.status, "missing shard 2/3" in lacking.err) == (2, True)
    warpcheck("run", *CASES, "--filter", "^simt/gemm/f64", "--shard", "2/3", "--json", parts[1])
    mixed = warpcheck("merge", *parts)
    assert (mixed.status, "not of one run" in mixed.err) == (2, True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def slurm(tmp_path):
    daemons = [shutil.which(name, path=SLURM_PATH) for name in ("slurmctld", "slurmd")]
    if not all(daemons):
        pytest.skip("Slurm is not installed")
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": "localhost(127.0.0.1)",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "SlurmUser": getpass.getuser(),
        "SlurmdUser": getpass.getuser(),
        "AuthType": "auth/none",
        "CredType": "cred/none",
        "ProctrackType": "proctrack/pgid",
        "SelectType": "select/cons_tres",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "StateSaveLocation": tmp_path,
        "SlurmdSpoolDir": tmp_path,
        "SlurmctldPidFile": tmp_path / "slurmctld.pid",
        "SlurmdPidFile": tmp_path / "slurmd.pid",
        "NodeName": "localhost NodeAddr=127.0.0.1 CPUs=2",
        "PartitionName": "all Nodes=ALL Default=YES",
    }
    (tmp_path / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    variables = {"SLURM_CONF": str(tmp_path / "slurm.conf")}
    commands = [[daemons[0], "-D"], [daemons[1], "-D", "-N", "localhost"]]
    running = [subprocess.Popen(command, env=os.environ | variables, cwd=tmp_path) for command in commands]
    try:
        for _ in range(120):
            assert [daemon.poll() for daemon in running] == [None, None]
            if b"idle" in subprocess.run(["sinfo"], env=os.environ | variables, capture_output=True).stdout:
                break
            time.sleep(0.25)
        yield variables
    finally:
        for daemon in running:
            daemon.kill()
            daemon.wait()


def test_a_job_array_gives_the_results_of_one_run(tmp_path, slurm):
    folder = tmp_path / "it's 100% mine"
    folder.mkdir()
    outcome = run(tmp_path, *CASES, "--slurm", "2", environment=slurm, cwd=folder)
    assert outcome.status == 0, outcome.err
    assert sorted(map(str, outcome.document["results"])) == sorted(map(str, run(tmp_path, *CASES).document["results"]))
    assert list(folder.iterdir()) == []

    refused = run(tmp_path, *CASES, "--slurm", "--sbatch", "--partition=none", environment=slurm, cwd=folder)
    assert (refused.status, "partition" in refused.err) == (2, True)


def test_an_interrupted_job_array_gives_its_results_so_far(tmp_path, slurm, ptx):
    hang = f'case "$*" in *sm_86*) echo $$ >{tmp_path}/pid; exec sleep 600 ;; esac'
    options = ["--compiler", replaying(tmp_path / "clang++", ptx, before=hang), *OPTIONS, "--arch", "80,86", "-j", "1"]
    command = [BUILD / "warpcheck", "run", *options, "--filter", f"^{CASE}$", "--slurm", "1", "--json", "results.json"]
    with started(command, slurm, cwd=tmp_path) as process:
        child = pid_in(tmp_path / "pid")
        process.terminate()
        assert ending(process)[0] == 2
    incomplete, verdicts = verdicts_in(tmp_path / "results.json")
    assert (incomplete, verdicts[:1]) == (True, ["PASS"])
    assert verdicts[1:] in ([], ["UNRESOLVED"])  # Slurm may signal the compiler first
    wait_until(lambda: has_ended(child), 10)
