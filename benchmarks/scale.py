"""What a job on Ray costs, over all its processes, and how well it agrees with the local path.

It runs `--ray local` on two sizes, so that starting Ray is not counted as a cost of the articles.
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

from samestory.evaluation.stories import score_stories
from samestory.outputs.writing import write_rows
from samestory.sources.tables.rows import read_rows

_FILES = 8


def measure(*arguments: object) -> tuple[float, float]:
    """The CPU seconds of the command and all its descendants, and the GB of the largest one."""
    command = [sys.executable, "-m", "samestory", *map(str, arguments), "--offline"]
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    seconds, peak = {}, 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for each in (process, *process.children(recursive=True)):
                seconds[each.pid] = sum(each.cpu_times()[:2])
                peak = max(peak, each.memory_info().rss)
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.stderr.read())
    return sum(seconds.values()), peak / 1e9


def prepare(source: Path, count: int, dated: bool, work: Path) -> int:
    """Write the first articles as Parquet files, and two random pairs for each."""
    rows = [row for _, row in islice(read_rows(source), count)]
    if not dated:
        rows = [row | {"published": None} for row in rows]
    shutil.rmtree(work / "ray-articles", ignore_errors=True)
    (work / "ray-articles").mkdir(parents=True)
    for part in range(_FILES):
        write_rows(rows[part::_FILES], work / "ray-articles" / f"{part}.parquet", ())
    chance = random.Random(0)
    pairs = ({"id1": row["id"], "id2": chance.choice(rows)["id"]} for row in rows * 2)
    write_rows(pairs, work / "ray-pairs.parquet", ())
    return len(rows)


def agreement(command: str, ours: Path, theirs: Path) -> str:
    found, expected = ([row for _, row in read_rows(path)] for path in (ours, theirs))
    if found == expected:
        return "identical rows"
    if command == "score":
        return "different rows"
    stories = ([row["story"] for row in rows] for rows in (found, expected))
    return f"B-cubed F1 {score_stories(*stories).bcubed.f1:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="A table, such as synthetic.py writes.")
    parser.add_argument("--counts", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--partitions", type=int, default=4, help="Articles over partition size.")
    parser.add_argument("--commands", nargs="+", default=["cluster", "score"])
    parser.add_argument("--undated", action="store_true")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    given = parser.parse_args()
    work = given.work
    inputs = {
        "cluster": [work / "ray-articles"],
        "score": [work / "ray-pairs.parquet", "--articles", work / "ray-articles"],
    }
    print("| command | articles | local CPU s | Ray CPU s | largest process, GB | agreement |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    costs: dict[str, list[tuple[int, float]]] = {command: [] for command in given.commands}
    for wanted in given.counts:
        count = prepare(given.articles, wanted, not given.undated, work)
        on_ray = ("--ray", "local", "--partition-size", max(count // given.partitions, 10))
        for command in given.commands:
            ours, theirs = work / "ray-output", work / "local-output.parquet"
            local, _ = measure(command, *inputs[command], "-o", theirs)
            seconds, peak = measure(command, *inputs[command], "-o", ours, *on_ray)
            costs[command].append((count, seconds))
            cells = f"{count:,} | {local:.1f} | {seconds:.1f} | {peak:.2f}"
            print(f"| `{command}` | {cells} | {agreement(command, ours, theirs)} |", flush=True)
    for command, runs in costs.items():
        (few, least), (many, most) = runs[0], runs[-1]
        if many > few:
            print(f"\n`{command}`: {(most - least) / (many - few) * 1e3:.2f} ms an added article")


if __name__ == "__main__":
    main()
