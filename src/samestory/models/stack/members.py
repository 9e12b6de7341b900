"""The fourteen members, and the texts that each one reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from samestory.article import Article
from samestory.models.translation.articles import Translate, given_in_english, in_english

Texts = tuple[str, ...]
"""One article, as a text for each of a member's fields."""

_LETTERS = {"title": "T", "description": "D", "text": "B"}
# The paper fills a title from the description, and that from the body. The rest is ours.
_STAND_INS = {
    "title": ("description", "text"),
    "description": ("text", "title"),
    "text": ("description", "title"),
}


@dataclass(frozen=True)
class Member:
    fields: tuple[str, ...]
    english: bool

    @property
    def name(self) -> str:
        """As in the paper: `TD` reads title and description, and `TDt` their translations."""
        return "".join(_LETTERS[field] for field in self.fields) + "t" * self.english

    def texts(self, articles: Sequence[Article], translate: Translate) -> list[Texts]:
        columns = []
        for field in self.fields:
            sources = [(article, self._source(article, field)) for article in articles]
            originals = [getattr(article, source) for article, source in sources]
            columns.append(in_english(sources, translate) if self.english else originals)
        return list(zip(*columns, strict=True))

    def _source(self, article: Article, field: str) -> str:
        for name in (field, *_STAND_INS[field]):
            if getattr(article, name) or (self.english and given_in_english(article, name)):
                return name
        return field


_FIELD_SETS = [fields for size in (1, 2, 3) for fields in combinations(_LETTERS, size)]
_ALL = [Member(fields, english) for english in (False, True) for fields in _FIELD_SETS]
MEMBERS = {member.name: member for member in _ALL}
