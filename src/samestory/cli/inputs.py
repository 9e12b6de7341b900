"""The reading options that every command shares, and the report of what was read."""

import functools
import inspect
import os
from collections.abc import Callable, Container
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from samestory.article import Article
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import say
from samestory.errors import InputError
from samestory.plurals import counted
from samestory.sources.options import DateOrder, ReadCounts, ReadOptions
from samestory.sources.tables.columns import FIELDS
from samestory.sources.web.options import ArchiveMode, DownloadOptions

_INPUT_PARAMETERS = (
    "inputs",
    "articles",
    "more_articles",
    "pairs",
    "predictions",
    "stories",
    "gold",
    "query",
    "feeds",
    "db",
)
INPUT_HELP = "Files, folders, page or feed URLs, or - for standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help=INPUT_HELP)]


def _option(panel: str, name: str, help: str, **settings: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel=panel, **settings)


_reading = functools.partial(_option, "Reading")
_downloading = functools.partial(_option, "Downloading")


def _read_options(
    column: Annotated[
        list[str] | None,
        _reading(
            "--column", "The column for a field, as in title=Kop. Repeatable.", metavar="FIELD=NAME"
        ),
    ] = None,
    encoding: Annotated[
        str | None, _reading("--encoding", "The files' encoding. Detected by default.")
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        _reading("--date-order", "How to read a date like 01/02/2024.", case_sensitive=False),
    ] = None,
    sheet: Annotated[str | None, _reading("--sheet", "Read only this sheet of a workbook.")] = None,
    fetch: Annotated[
        bool, _downloading("--fetch", "Download the body of rows that have a headline and a URL.")
    ] = False,
    offline: Annotated[
        bool, _downloading("--offline", "Download no article, not even rows with only a URL.")
    ] = False,
    archive: Annotated[
        ArchiveMode, _downloading("--archive", "When to ask the Wayback Machine for a page.")
    ] = ArchiveMode.FALLBACK,
    archive_url: Annotated[
        str | None,
        _downloading("--archive-url", "Another archive than the Wayback Machine.", metavar="URL"),
    ] = None,
    site_rules: Annotated[
        Path | None,
        _downloading("--site-rules", "A TOML file of selectors by site.", metavar="FILE"),
    ] = None,
    cache: Annotated[
        bool, _downloading("--cache/--no-cache", "Keep downloads, so that a run can resume.")
    ] = True,
    cache_dir: Annotated[
        Path | None, _downloading("--cache-dir", "The folder for kept downloads.", metavar="DIR")
    ] = None,
    timeout: Annotated[
        float,
        _downloading("--timeout", "The time allowed for one request.", metavar="SECONDS", min=0.1),
    ] = DownloadOptions().timeout,
    delay: Annotated[
        float,
        _downloading(
            "--delay", "The pause between requests to one site.", metavar="SECONDS", min=0
        ),
    ] = DownloadOptions().delay,
) -> ReadOptions:
    if fetch and offline:
        raise typer.BadParameter("It cannot be used with --fetch.", param_hint="--offline")
    return ReadOptions(
        encoding=encoding,
        columns=dict(map(_split_mapping, column or [])),
        date_order=date_order,
        sheet=sheet,
        fetch=fetch,
        offline=offline,
        download=DownloadOptions(
            archive=archive,
            archive_url=archive_url or DownloadOptions().archive_url,
            site_rules=site_rules,
            cache=cache,
            cache_dir=cache_dir,
            timeout=timeout,
            delay=delay,
        ),
    )


def _split_mapping(mapping: str) -> tuple[str, str]:
    field, equals, name = mapping.partition("=")
    field = field.strip().lower()
    if not equals or field not in FIELDS:
        raise typer.BadParameter(
            f"{mapping!r} is not FIELD=NAME. The fields are {', '.join(FIELDS)}.",
            param_hint="--column",
        )
    return field, name.strip()


def with_reading_options(
    command: Callable[..., None], only: Container[str] | None = None
) -> Callable[..., None]:
    """Give a command the reading options. It receives them as `reading: ReadOptions`.

    An `output` or a `report` that would replace a file named as an input is refused first.
    """
    offered = inspect.signature(_read_options).parameters
    shared = {name: p for name, p in offered.items() if only is None or name in only}
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        reading = _read_options(**{name: arguments.pop(name) for name in shared})
        output, report = arguments.get("output"), arguments.get("report")
        inputs = [*_inputs_among(arguments), reading.download.site_rules]
        # Only the command knows whether a file in an input folder is its earlier result.
        guard_output(output, [name for name in inputs if not os.path.isdir(name or "")])  # noqa: PTH112
        if report:
            _check_report(report)
            guard_output(report, [*inputs, output], option="--report")
        command(**arguments, reading=replace(reading, output=output))

    # Typer builds a command's options from its signature.
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _check_report(report: Path) -> None:
    from samestory.outputs.writing import check_writable

    if report.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("Its name must end in .html.", param_hint="--report")
    check_writable(report)


def _inputs_among(arguments: dict[str, Any]) -> list[str | Path]:
    given = filter(None, map(arguments.get, _INPUT_PARAMETERS))
    return [name for names in given for name in (names if isinstance(names, list) else [names])]


def only_article(name: str, reading: ReadOptions) -> Article:
    from samestory.sources.formats import EmptyFileError
    from samestory.sources.reading import read_articles

    counts = ReadCounts()
    try:
        articles = list(islice(read_articles([name], reading, counts), 2))
    except EmptyFileError:
        articles = []
    if len(articles) > 1:
        raise InputError(
            f"{name} holds more than one article, where one is needed. "
            "Use `samestory cluster` or `samestory score` for many."
        )
    say(*counts.notes())
    return articles[0] if articles else Article(problem=f"there is nothing in {name}")


def report_counts(counts: ReadCounts) -> None:
    """Tell standard error what was read, skipped and downloaded."""
    lines = counts.notes()
    downloads = [f"{count:,} {method}" for method, count in counts.downloads.methods.items()]
    if counts.downloads.failures:
        downloads.append(f"{len(counts.downloads.failures):,} failed")
    if downloads:
        lines.append(f"Downloads: {', '.join(downloads)}.")
    summary = f"Read {counted(counts.rows, 'article')}"
    if counts.problems:
        summary += f", {counts.problems:,} with a problem"
    if counts.empty_rows:
        summary += f"; skipped {counted(counts.empty_rows, 'empty row')}"
    say(*lines, f"{summary}.")
