"""Copy the earliest rows of a JSONL file, in their own order, and print how many they are."""

import argparse
from pathlib import Path

from samestory.outputs.writing import write_rows
from samestory.sources.tables.rows import read_rows

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("output", type=Path)
    given = parser.parse_args()
    rows = [row for _, row in read_rows(given.articles)]
    by_date = sorted(range(len(rows)), key=lambda number: rows[number].get("published") or "")
    chosen = sorted(by_date[: given.count])
    write_rows((rows[number] for number in chosen), given.output, ())
    print(len(chosen))
