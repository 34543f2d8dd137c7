"""Splits a run into parts of about equal cost, and checks that parts make a whole again."""

import heapq
from collections.abc import Sequence

from warpcheck.digests import digest_of
from warpcheck.errors import SetupError
from warpcheck.results import Shard
from warpcheck.suite.job import Job


def take_shard(jobs: Sequence[Job], index: int, count: int) -> tuple[list[Job], Shard]:
    """Each job, dearest first, goes to the part that has least. Every machine comes to the same split."""
    loads = [(0.0, part) for part in range(1, min(count, len(jobs)) + 1)]
    taken = set()
    for cost, place in sorted(
        ((job.cost if job.supported else 0, place) for place, job in enumerate(jobs)), reverse=True
    ):
        load, part = heapq.heappop(loads)
        heapq.heappush(loads, (load + cost, part))
        if part == index:
            taken.add(place)
    plan = digest_of([(job.config.id, job.case_names) for job in jobs])[:16]
    return [job for place, job in enumerate(jobs) if place in taken], Shard(index=index, count=count, plan=plan)


def missing_shards(shards: Sequence[Shard]) -> list[str]:
    splits = {(shard.count, shard.plan) for shard in shards}
    if len(splits) > 1:
        raise SetupError("these shards are not of one run: their number, configurations or cases differ")
    present = {shard.index for shard in shards}
    return [f"{index}/{count}" for count, _ in splits for index in range(1, count + 1) if index not in present]
