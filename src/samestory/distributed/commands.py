"""Whole jobs: check what was asked, connect to Ray, run, and sum up in a sentence."""

from collections.abc import Sequence
from pathlib import Path

from samestory.distributed.folders import check_destination
from samestory.distributed.job import Job, pieces_of
from samestory.distributed.session import connected
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.stories.results import summary_of


def cluster(
    address: str,
    inputs: Sequence[str | Path],
    output: Path,
    reading: ReadOptions,
    model: str,
    strictness: float,
    partition_size: int,
    counts: ReadCounts,
) -> str:
    check_destination(output)
    job = Job.of(inputs, output, reading, model, counts)
    with connected(address):
        from samestory.distributed.clustering import cluster_on_ray

        sizes = cluster_on_ray(job, output, strictness, partition_size, counts)
    return summary_of(int(sizes.sum()), len(sizes), int((sizes > 1).sum()))


def score(
    address: str,
    pairs: str | Path,
    inputs: Sequence[str | Path],
    output: Path | None,
    reading: ReadOptions,
    model: str,
    fill: bool,
    partition_size: int,
    counts: ReadCounts,
) -> str:
    check_destination(output)
    job = Job.of(inputs, output, reading, model, counts)
    pieces = pieces_of([pairs], output, counts)
    with connected(address):
        from samestory.distributed.scoring import score_on_ray

        total, scored = score_on_ray(job, pieces, output, fill, partition_size, counts)
    return f"Scored {scored:,} of {counted(total, 'pair')}"
