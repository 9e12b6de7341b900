"""Read JSON Lines, JSON arrays and the replies of news APIs, a row at a time."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import BLOCK, InputFile
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import Row, match_columns

# Unlike msgspec, this accepts the NaN and the raw tabs that scripts write.
_LENIENT = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]+|(?://|```).*\n|```)*")
_WRAPPERS = ("articles", "results", "items", "data", "docs", "response", "news", "records", "rows")
_WRAPPER_NAMES = frozenset([*_WRAPPERS, "clusters"])
_LONGEST_TOKEN = 16


def read_json(
    file: InputFile, mapping: Mapping[str, str], counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    values = _read_lines(file, counts) if _is_one_object_a_line(file) else _read_document(file)
    for origin, value in values:
        if type(value) is dict and _is_plain_row(value):
            yield origin, value
        elif (items := _unwrap(value, mapping)) is None:
            yield from _as_row(value, origin, counts)
        else:
            for number, item in enumerate(items, 1):
                yield from _as_row(item, f"{origin}, item {number}", counts)


def _is_one_object_a_line(file: InputFile) -> bool:
    first = re.split(r"[\r\n]", file.head.lstrip(), maxsplit=1)[0].rstrip()
    is_whole = first.endswith("}") or (file.suffix in (".jsonl", ".ndjson") and len(first) > 1)
    return first.startswith("{") and is_whole and "}{" not in first


def _is_plain_row(value: Row) -> bool:
    for cell in value.values():
        if type(cell) is not dict and type(cell) is not list:
            return _WRAPPER_NAMES.isdisjoint(value)
    return False


def _read_lines(file: InputFile, counts: ReadCounts) -> Iterator[tuple[str, Any]]:
    decode = msgspec.json.Decoder().decode
    for number, line in enumerate(file.lines(), 1):
        origin = f"{file.name}, line {number}"
        try:
            value = decode(line)
        except (ValueError, RecursionError):
            if not (line := line.strip().strip(",\ufeff")):
                continue
            try:
                value = _LENIENT.decode(line)
            except (ValueError, RecursionError) as error:
                counts.reject(origin, _broken(origin, error))
                continue
        yield origin, value


def _read_document(file: InputFile) -> Iterator[tuple[str, Any]]:
    """Each value in the file, or in its outer array, without holding the rest."""
    text, position, line, open_arrays, at_end, item = "", 0, 1, 0, False, 0
    with file.open_text() as stream:
        while True:
            gap = _BETWEEN_VALUES.match(text, position)
            start = gap.end() if gap else position
            origin = f"{file.name}, line {line + text.count(chr(10), position, start)}"
            end = None
            try:
                if start == len(text):
                    if at_end:
                        break
                elif text[start] == ("]" if open_arrays else "["):
                    open_arrays, end = 1 - open_arrays, start + 1
                else:
                    value, value_end = _LENIENT.raw_decode(text, start)
                    end, item = value_end, item + 1
                    yield f"{file.name}, item {item}" if open_arrays else origin, value
            except json.JSONDecodeError as error:
                cut_short = "Unterminated" in error.msg or error.pos > len(text) - _LONGEST_TOKEN
                if at_end or not cut_short:
                    line += text.count("\n", position, error.pos)
                    raise _broken(f"{file.name}, line {line}", error) from None
            except (ValueError, RecursionError) as error:
                raise _broken(origin, error) from None

            if end is not None:
                line, position = line + text.count("\n", position, end), end
            elif len(text) - position >= limits.MAX_RECORD_CHARACTERS:
                raise file.too_large("a JSON object")
            else:
                room = limits.MAX_RECORD_CHARACTERS - (len(text) - position)
                more = stream.read(min(room, max(BLOCK, 3 * (len(text) - position))))
                text, position, at_end = text[position:] + more, 0, not more
    if open_arrays:
        raise InputError(f"{origin}: the file ends before its JSON array does. Is it complete?")


def _broken(origin: str, error: Exception) -> InputError:
    if isinstance(error, RecursionError):
        return limits.too_deep(origin)
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else error
    return InputError(f"{origin} is not valid JSON: {cause}.")


def _unwrap(value: Any, mapping: Mapping[str, str]) -> list[Any] | None:
    """The rows within a reply such as `{"articles": [...]}`, or None for a row itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if (clustered := _clustered_rows(value)) is not None:
        return clustered
    fields = match_columns(tuple(value), mapping)
    has_content = any(isinstance(value[name], str) for name in fields["title"] + fields["text"])
    if (rows := _frame_rows(value, {field for field in fields if fields[field]})) is not None:
        return rows
    if "problem" in value or (has_content and "articles" not in value and "items" not in value):
        return None
    names = [name for name in _WRAPPERS if name in value] or ([*value] if len(value) == 1 else [])
    for inner in (value[name] for name in names):
        if isinstance(inner, list) and all(isinstance(item, dict) for item in inner[:1]):
            if not has_content or (inner and match_columns(tuple(inner[0]), mapping)["title"]):
                return inner
        elif isinstance(inner, dict) and not _WRAPPER_NAMES.isdisjoint(inner):
            return _unwrap(inner, mapping)
    return None


def _clustered_rows(value: Row) -> list[Any] | None:
    """NewsCatcher's clustered reply. Each article keeps its cluster's id."""
    clusters = value.get("clusters")
    if not isinstance(clusters, list) or "title" in value:
        return None
    with suppress(TypeError, KeyError, AttributeError):
        return [
            article | {"cluster_id": cluster.get("cluster_id")}
            for cluster in clusters
            for article in cluster["articles"]
        ]
    return None


def _frame_rows(value: Row, fields: set[str]) -> list[Row] | None:
    """The rows of a table stored by column or by id, as pandas and scripts write them."""
    if value.keys() - {"index"} == {"columns", "data"}:
        with suppress(TypeError, ValueError):
            return [dict(zip(map(str, value["columns"]), r, strict=True)) for r in value["data"]]
    parts = list(value.values())
    # Beside other fields, `data` is a date in Portuguese, Italian and Polish.
    names = value.keys() - {"data"} if "title" in fields else value.keys()
    if not parts or not _WRAPPER_NAMES.isdisjoint(names):
        return None
    if all(isinstance(part, dict) for part in parts):
        if not fields:
            return [{"id": key, **row} for key, row in value.items()]
        if all(part.keys() == parts[0].keys() for part in parts) and "rendered" not in parts[0]:
            return [{name: value[name][key] for name in value} for key in parts[0]]
    is_by_column = all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
    if is_by_column and fields and (len(parts) > 1 or fields != {"text"}):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    return None


def _as_row(value: Any, origin: str, counts: ReadCounts) -> Iterator[tuple[str, Row]]:
    if isinstance(value, dict | None):
        yield origin, value or {}
    else:
        cause = f'holds {repr(value)[:40]}, not a JSON object such as {{"title": "..."}}.'
        counts.reject(origin, InputError(f"{origin} {cause}"))
