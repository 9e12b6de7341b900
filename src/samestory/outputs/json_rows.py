"""Write JSONL and JSON."""

from typing import IO

from samestory.outputs.cells import to_json
from samestory.outputs.table import Table


def write_jsonl(table: Table, stream: IO[bytes]) -> None:
    for row in table.rows:
        stream.write(to_json(row) + b"\n")


def write_json(table: Table, stream: IO[bytes]) -> None:
    stream.write(b"[")
    for number, row in enumerate(table.rows):
        stream.write((b",\n" if number else b"\n") + to_json(row))
    stream.write(b"\n]\n")
