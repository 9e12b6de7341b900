"""The `collect` command."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from samestory.article import Article
from samestory.cli.inputs import Inputs, report_counts, with_reading_options
from samestory.cli.options import output_option
from samestory.cli.overwriting import guard_output
from samestory.extras import require_extra
from samestory.models.translation.opus import OPUS_MT
from samestory.progress import showing_progress, track
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import RECORD_COLUMNS, Row
from samestory.sources.web.options import DownloadOptions

TranslatorName = Annotated[
    str,
    typer.Option(
        metavar="opus-mt|NAME|DIR",
        help="The model that translates to English. In a name, {lang} stands for the language.",
    ),
]


@with_reading_options
def collect(
    inputs: Inputs,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        output_option("A .jsonl, .csv, .parquet or .xlsx file. By default, JSONL is printed."),
    ] = None,
    translate: Annotated[
        bool, typer.Option("--translate", help="Add title_en, description_en and text_en.")
    ] = False,
    translator: TranslatorName = OPUS_MT,
) -> None:
    """Read, download, extract and clean any input, and write its articles.

    Given a SemEval pairs file, it downloads both sides of each pair.

    Example: samestory collect export.csv saved-pages/ -o articles.jsonl
    """
    from samestory.cleaning.collection import clean_collection
    from samestory.outputs.writing import check_output, write_rows
    from samestory.sources.reading import read_articles

    if translator != OPUS_MT and not translate:
        raise typer.BadParameter("It needs --translate too.", param_hint="--translator")
    if translate:
        require_extra("papers", "Translation")
    check_output(output)
    checked = guard_output(output, inputs, RECORD_COLUMNS)
    counts = ReadCounts()
    # Bars would run through rows that are printed to the same terminal.
    printed = str(output or "-") == "-" and sys.stdout.isatty()
    with nullcontext() if printed else showing_progress():
        read = track(read_articles(inputs, reading, counts), "Reading")
        cleaned: Iterable[Article] = clean_collection(read)
        if translate:
            cleaned = _translated(cleaned, translator, reading.download)
        write_rows(checked(_records(track(cleaned, "Writing"), counts)), output, RECORD_COLUMNS)
    report_counts(counts)


def _translated(
    articles: Iterable[Article], model: str, download: DownloadOptions
) -> Iterator[Article]:
    from samestory.models.translation.articles import with_translations
    from samestory.models.translation.translator import Translator

    return with_translations(articles, Translator(model, download).translate)


def _records(articles: Iterable[Article], counts: ReadCounts) -> Iterator[Row]:
    from samestory.cleaning.language import detect_language
    from samestory.sources.tables.records import to_record

    for article in articles:
        if article.problem:
            counts.problems += 1
            yield to_record(article)
        else:
            yield to_record(replace(article, lang=detect_language(article)))
