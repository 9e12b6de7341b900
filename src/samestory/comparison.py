"""Scores pairs of articles: one with its evidence, or many at once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.models.evidence import Evidence
from samestory.models.protocol import Encoded, Model
from samestory.models.scale import DIMENSIONS, label_of
from samestory.notebook import table
from samestory.progress import track

SCORE_COLUMNS = ("Overall", "probability", "problem", "bodies", *(d.title() for d in DIMENSIONS))
_DECIMALS = 3
_PAGE_SOURCE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype|!--|html|head|body|meta|main|article|div)", re.I
)
_VERDICTS = {
    "same": "The same story",
    "close": "Close: much the same story",
    "different": "Different stories, with something in common",
    "unrelated": "Unrelated stories",
}


@dataclass(frozen=True, repr=False)
class Comparison:
    """Where one side holds no article, `problem` says why and the scores are None."""

    score: float | None = None
    """From 1 (same story) to 4 (unrelated)."""
    label: str | None = None
    probability: float | None = None
    """The chance that people would rate the pair below 2.5."""
    dimensions: dict[str, float] | None = None
    evidence: Evidence = field(default_factory=Evidence)
    problem: str | None = None

    @property
    def meaning(self) -> str:
        """The label in plain words."""
        return _VERDICTS[self.label] if self.label else f"Not compared: {self.problem}"

    @property
    def verdict(self) -> str:
        if self.label is None:
            return self.meaning
        return f"{self.meaning} (score {self.score:.2f}, probability {self.probability:.2f})"

    def to_dict(self) -> dict[str, Any]:
        """What `samestory compare --json` prints."""
        return asdict(self)

    def overview(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("score", "label", "probability", "problem")}

    def findings(self) -> list[tuple[str, str]]:
        """A heading and a text for the dimensions and for each piece of evidence."""
        scores = ", ".join(f"{name} {value:.1f}" for name, value in (self.dimensions or {}).items())
        return [("Dimensions", scores), *self.evidence.lines()] if scores else []

    def _repr_html_(self) -> str:
        return table(self.verdict, [{"finding": h, "": text} for h, text in self.findings()])

    def __repr__(self) -> str:
        findings = (f"  {heading}: {text}" for heading, text in self.evidence.lines())
        return "\n".join([self.verdict, *(line.replace("\n", "\n    ") for line in findings)])


def score_cells(result: Comparison, bodies: bool, fill: float | None) -> dict[str, Any]:
    """What `samestory score` adds to a pair's row. `fill` stands in for a missing score."""
    overall = round(fill, _DECIMALS) if fill and result.problem else result.score
    dimensions = map((result.dimensions or {}).get, DIMENSIONS)
    cells = (overall, result.probability, result.problem, bodies, *dimensions)
    return dict(zip(SCORE_COLUMNS, cells, strict=True))


def absent(id_: str) -> Article:
    return Article(problem=f"no article has the id {id_!r}")


def as_compared(article: Article) -> Article:
    """Cleaned, and first extracted where its only content is the source of a page."""
    if not article.title and _PAGE_SOURCE.match(article.text):
        from samestory.sources.pages.extraction import extract_page

        source = article.text.encode(errors="replace")
        page = extract_page(source, article.url, "text/html; charset=utf-8")
        dated = article if article.published else page
        article = replace(page, id=article.id, published=dated.published, date_only=dated.date_only)
    return clean(article)


def compare_pair(a: Article, b: Article, model: Model) -> Comparison:
    [result] = score_pairs([a, b], [(0, 1)], model)
    if result.problem:
        return result
    evidence = model.explain(as_compared(a), as_compared(b))
    if result.label in ("same", "close"):
        evidence = replace(evidence, reasons=[])  # they were outweighed
    return replace(result, evidence=evidence)


def score_pairs(
    articles: Sequence[Article], pairs: Sequence[tuple[int, int]], model: Model
) -> Iterator[Comparison]:
    """A result without evidence for each pair of places in `articles`, each encoded once."""
    problems: list[str | None] = []

    def cleaned() -> Iterator[Article]:
        for article in map(as_compared, track(articles, "Encoding")):
            problems.append(article.problem)
            yield article

    return judge_pairs(model.encode(cleaned()), problems, pairs)


def judge_pairs(
    encoded: Encoded, problems: Sequence[str | None], pairs: Sequence[tuple[int, int]]
) -> Iterator[Comparison]:
    """`problems` has an entry for each encoded article."""
    left, right = np.array(pairs, np.int64).reshape(-1, 2).T
    scores = encoded.score(left, right)
    table = np.column_stack([scores.overall, scores.probability, scores.dimensions])
    no_evidence = Evidence()
    for (a, b), row in zip(pairs, table.round(_DECIMALS), strict=True):
        if problems[a] or problems[b]:
            sides = (("first", problems[a]), ("second", problems[b]))
            yield Comparison(problem="; ".join(f"{n} article: {why}" for n, why in sides if why))
        else:
            score, probability, *dimensions = row.tolist()
            by_name = dict(zip(DIMENSIONS, dimensions, strict=True))
            yield Comparison(score, label_of(score), probability, by_name, no_evidence)
