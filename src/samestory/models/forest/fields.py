"""The four parts of an article that the forest compares, with the paper's stand-ins."""

from dataclasses import dataclass
from itertools import accumulate

from samestory.article import Article
from samestory.models.sentences import split_sentences

FIELDS = ("title", "description", "first sentence", "snippet")

_SNIPPET_SENTENCES = 4
_SNIPPET_CHARACTERS = 512


@dataclass(frozen=True, order=True)
class Fields:
    texts: tuple[str, ...]
    """One for each name in `FIELDS`."""
    sentences: tuple[str, ...]
    """Those of the snippet."""


def fields_of(article: Article) -> Fields:
    title, description = article.title.strip(), article.description.strip()
    sentences = _snippet(article.text.strip() or description or title)
    description = description or sentences[0]
    title = title or _snippet(description)[0]
    return Fields((title, description, sentences[0], " ".join(sentences)), sentences)


def _snippet(text: str) -> tuple[str, ...]:
    """Whole sentences only, and always the first."""
    first, *later = split_sentences(text)[:_SNIPPET_SENTENCES] or [""]
    _, *ends = accumulate((len(sentence) + 1 for sentence in later), initial=len(first))
    fitting = sum(end <= _SNIPPET_CHARACTERS for end in ends)
    return (first, *later[:fitting])
