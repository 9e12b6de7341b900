"""Which rows call for a download, and what the page adds to them. Light to import."""

from dataclasses import dataclass, replace

from samestory.article import Article

# Exports and feeds cut bodies to a few hundred characters.
SHORTEST_FULL_TEXT = 600


@dataclass(frozen=True, slots=True)
class Link:
    """A URL that the user gave as an input. It may hold a page or a feed."""

    url: str
    origin: str = ""


def needs_download(article: Article, bodies: bool) -> bool:
    if not article.url or article.problem:
        return False
    return len(article.text) < SHORTEST_FULL_TEXT if bodies else is_blank(article)


def is_blank(article: Article) -> bool:
    return not (article.title.strip() or article.description.strip() or article.text.strip())


def with_page(row: Article, page: Article) -> Article:
    """The row's own fields stand; the page fills the gaps and replaces a cut text."""
    dated = row if row.published else page
    return replace(
        row,
        title=row.title.strip() or page.title,
        description=row.description.strip() or page.description,
        text=max(row.text, page.text.removeprefix(f"{page.title}\n"), key=len),
        lang=row.lang or page.lang,
        published=dated.published,
        date_only=dated.date_only,
        source=row.source or page.source,
        extra=page.extra | row.extra,
    )
