"""The one reading path: files, folders, standard input and URLs in, articles out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.contents import open_contents
from samestory.sources.files import InputFile, input_file
from samestory.sources.folders import files_in, semeval_id
from samestory.sources.formats import EmptyFileError, Format
from samestory.sources.identity import complete, content_key, is_url, original_url
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.plain_text import plain_article
from samestory.sources.tables.columns import Row
from samestory.sources.tables.pairs import has_linked_pairs, linked_pages
from samestory.sources.tables.records import rows_to_articles
from samestory.sources.tables.rows import read_table
from samestory.sources.web.fetching import fetch_articles
from samestory.sources.web.links import Link, is_blank, with_page

if TYPE_CHECKING:
    from samestory.sources.pages.extraction import Page
    from samestory.sources.pages.rules import SiteRules


def read_articles(
    inputs: Sequence[str | Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    counts: ReadCounts | None = None,
) -> Iterator[Article]:
    """Stream one article, not yet cleaned, for each row, page and feed item, in order.

    Without `counts`, what a command would print as a note becomes a warning.
    """
    warns, counts = counts is None, counts or ReadCounts()
    names = [str(name) for name in inputs]
    for name in names:
        if options.offline and is_url(name):
            offline = options.advice.offline
            raise InputError(f"An input is a URL, which cannot be read under {offline}.")
        if name != "-" and not is_url(name) and not _exists(name):
            raise InputError(f"{name}: there is no such file or folder.")

    items = chain.from_iterable(_Reader(options, counts).read_inputs(names))
    if options.offline:
        articles: Iterable[Article] = (item for item in items if isinstance(item, Article))
    else:
        articles = fetch_articles(items, options.download, counts.downloads, bodies=options.fetch)
    contents: dict[str, int] = {}
    for article in articles:
        if article.id == "" or not article.source:
            complete(article)
        content = content_key(article)
        if contents.setdefault(str(article.id), content) != content:
            counts.note(
                "id",
                f"{article.origin}: the id {article.id!r} is also that of an earlier, "
                "different article. Both are kept.",
            )
        counts.rows += 1
        yield article
    if warns:
        counts.warn()


def _exists(name: str) -> bool:
    try:
        return bool(name) and Path(name).exists()
    except OSError as error:
        raise InputError(f"{name[:200]} cannot be read: {error.strerror}.") from error


class _Reader:
    def __init__(self, options: ReadOptions, counts: ReadCounts) -> None:
        self._options = options
        self._counts = counts
        self._has_many_files = False
        self._page_files: set[str] = set()

    def read_inputs(self, names: list[str]) -> Iterator[Iterable[Article | Link]]:
        self._has_many_files = len(names) > 1
        for are_urls, group in groupby(names, is_url):
            if are_urls:
                yield map(Link, group)
            else:
                paths = chain.from_iterable(map(self._paths, group))
                yield self._extracted(chain.from_iterable(map(self._read_path, paths)))

    def _paths(self, name: str) -> Iterable[str | Path]:
        if name == "-" or not Path(name).is_dir():
            return [name]
        self._has_many_files = True
        paths, output = files_in(Path(name), self._counts), self._options.output
        return filterfalse(output.samefile, paths) if output and output.exists() else paths

    def _extracted(self, items: "Iterator[Article | Page]") -> Iterator[Article]:
        """Pages become articles on all cores. Until one comes, nothing heavy is loaded."""
        for item in items:
            if isinstance(item, Article):
                yield item
            else:
                from samestory.sources.pages.parallel import extract_pages

                for article in extract_pages(chain([item], items), self._rules):
                    yield self._named(article) if article.origin in self._page_files else article

    def _named(self, article: Article) -> Article:
        """Among several files, the id of one that has no URL would not tell which it is."""
        if self._has_many_files and not article.url:
            article.extra["file"] = article.origin
        return article

    def _read_path(self, path: str | Path) -> "Iterator[Article | Page]":
        """A file that the user named comes as a string, and one found in a folder as a Path."""
        with input_file(path, self._options.encoding, self._options.advice) as file:
            yield from self._read_file(file, is_named=isinstance(path, str))

    def _read_file(self, file: InputFile, is_named: bool) -> "Iterator[Article | Page]":
        file.counts = self._counts
        try:
            yield from self._read_format(file)
        except InputError as error:
            if isinstance(error, EmptyFileError) and not is_named:
                self._counts.note("empty", f"{error} It was skipped.")
            else:
                self._counts.reject(file.name, error)
        if file.doubtful_encoding:
            self._counts.note(
                "encoding",
                f"{file.name} was read as {file.doubtful_encoding}, which is a guess. "
                f"If letters come out wrong, {file.advice.encoding}.",
            )

    def _read_format(self, file: InputFile) -> "Iterable[Article | Page]":
        if file.suffix == ".json" and semeval_id(file.path):
            return self._read_semeval_record(file)
        options = self._options
        contents = open_contents(file, options, self._counts)
        match contents.format:
            case Format.PAGE:
                return [self._page(file)]
            case Format.FEED:
                from samestory.sources.web.feeds import read_feed

                return read_feed(file.read_bytes(), None, file.name, self._content_type)
            case Format.WARC:
                return self._read_warc(file)
            case Format.ZIP:
                return self._read_zip(file)
            case Format.ARTICLE:
                return [self._named(plain_article(contents.text, file.name))]
            case Format.URLS | Format.ARTICLES:
                options = replace(options, columns={})
        rows = self._article_rows(file, contents.rows or [])
        articles = rows_to_articles(rows, options, self._counts)
        return map(_retried, articles) if options.fetch else articles

    def _article_rows(
        self, file: InputFile, rows: Iterable[tuple[str, Row]]
    ) -> Iterator[tuple[str, Row]]:
        """Where a file breaks off, the rows before stand."""
        try:
            rows = iter(rows)
            for first in islice(rows, 1):
                rows = chain([first], rows)
                yield from linked_pages(rows, self._counts) if has_linked_pairs(first[1]) else rows
        except InputError as error:
            self._counts.reject(file.name, error)

    def _read_zip(self, file: InputFile) -> "Iterator[Article | Page]":
        from samestory.sources.zips import unpacked

        if file.is_unpacked:
            raise InputError(f"{file.name} is a zip within a zip. Unpack the outer one first.")
        self._has_many_files = True
        with unpacked(file) as folder:

            def name_of(path: Path) -> str:
                return f"{file.name}/{path.relative_to(folder).as_posix()}"

            if not (paths := list(files_in(folder, self._counts, name_of))):
                raise EmptyFileError(f"{file.name} holds no file of a format that samestory reads.")
            for path in paths:
                member = InputFile(
                    path, name_of(path), file.encoding, file.advice, is_unpacked=True
                )
                yield from self._read_file(member, is_named=False)

    def _page(self, file: InputFile) -> "Page":
        from samestory.sources.pages.extraction import Page

        self._page_files.add(file.name)
        page_id = semeval_id(file.path) or ""
        return Page(file.read_bytes(), None, self._content_type, page_id, file.name)

    def _read_warc(self, file: InputFile) -> Iterator[Article]:
        from samestory.sources.pages.warc import read_warc

        with file.open_bytes() as stream:
            yield from read_warc(stream, self._rules, file.name)

    def _read_semeval_record(self, file: InputFile) -> Iterator[Article]:
        """The file's name is the id, and the page beside it stands in for an empty text."""
        rows = list(read_table(file, Format.JSON, self._options, self._counts)) or [(file.name, {})]
        if len(rows) == 1:
            rows[0][1].setdefault("id", semeval_id(file.path))
        page_path = file.path.with_suffix(".html")
        for article in rows_to_articles(rows, self._options, self._counts):
            if not article.text and page_path.is_file():
                from samestory.sources.pages.extraction import extract_page

                html = InputFile(page_path, str(page_path)).read_bytes()
                page = extract_page(html, article.url, None, self._rules)
                # Without a problem, a record with only its URL would be downloaded unasked.
                problem = page.problem or (article.problem if is_blank(page) else None)
                article.problem = problem if is_blank(article) else None
                article = with_page(article, page)
                article.url = article.url and original_url(article.url)
            yield article

    @property
    def _content_type(self) -> str | None:
        return self._options.encoding and f"text/html; charset={self._options.encoding}"

    @cached_property
    def _rules(self) -> "SiteRules":
        from samestory.sources.pages.rules import load_rules

        return load_rules(self._options.download.site_rules)


def _retried(article: Article) -> Article:
    """Under --fetch, a row whose download failed in an earlier run is tried again."""
    if article.url and is_blank(article):
        article.problem = None
    return article
