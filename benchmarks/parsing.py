"""Time the reading of large files, beside the standard library's bare parsers.

The peers only split rows. samestory also recognises columns, reads dates and checks ids.
"""

import argparse
import csv
import gzip
import json
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from samestory.outputs.writing import write_rows
from samestory.sources.reading import read_articles


def bare_rows(path):
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as stream:
        yield from csv.DictReader(stream) if path.suffix == ".csv" else map(json.loads, stream)


def cpu_seconds(read, repeats):
    """The best of several runs, and the number of rows."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        rows = sum(1 for _ in read())
        times.append(time.process_time() - start)
    return min(times), rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stream/")
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"headlines.{suffix}") for suffix in ("jsonl", "csv")]
        for path in paths:
            headlines = cycle(bare_rows(arguments.data / "stream/headlines.jsonl.gz"))
            rows = enumerate(islice(headlines, arguments.rows))
            write_rows(({**row, "id": f"{number:010}"} for number, row in rows), path, [])

        print("| file | rows | samestory, CPU s | json or csv module, CPU s |")
        print("| --- | ---: | ---: | ---: |")
        for path in [*paths, arguments.data / "stream/telegram.jsonl.gz"]:
            ours, rows = cpu_seconds(lambda path=path: read_articles([path]), arguments.repeats)
            peer, _ = cpu_seconds(lambda path=path: bare_rows(path), arguments.repeats)
            print(f"| {path.name} | {rows:,} | {ours:.2f} | {peer:.2f} |")


if __name__ == "__main__":
    main()
