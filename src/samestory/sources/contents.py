"""Tell what a file holds, where its first bytes and its extension do not say, and get its rows."""

from collections.abc import Iterator, Mapping

from samestory.sources import plain_text
from samestory.sources.files import InputFile
from samestory.sources.formats import Format, detect_format
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row
from samestory.sources.tables.rows import read_table

WITHOUT_ROWS = (Format.PAGE, Format.FEED, Format.WARC, Format.ARTICLE)


def content_format(file: InputFile, mapping: Mapping[str, str]) -> Format:
    found = detect_format(file)
    if found in (Format.TEXT, Format.DELIMITED) and plain_text.is_url_list(file):
        return Format.URLS
    if found is Format.TEXT:
        return Format.DELIMITED if plain_text.is_table(file, mapping) else Format.ARTICLE
    return found


def file_rows(
    file: InputFile, file_format: Format, options: ReadOptions, counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    if file_format is Format.URLS:
        return plain_text.read_url_list(file, counts)
    return read_table(file, file_format, options, counts)
