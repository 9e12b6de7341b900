"""The alerts' queries, put to some articles."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from samestory.store import records
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.search import words
from samestory.store.search.matching import Matcher
from samestory.store.search.query import parse
from samestory.store.search.terms import Sense
from samestory.store.session import Session

_ARTICLES_AT_ONCE = 1000
# A running `watch` asks the same queries at every poll.
_parsed = lru_cache(10_000)(parse)


class AlertMatches:
    """Of these alerts or all, among the articles with these keys or all."""

    def __init__(
        self, session: Session, keys: Collection[int] | None, alerts: Iterable[int] | None = None
    ) -> None:
        chosen = f"daily IS NULL AND query != '' AND (? OR id {IN_LIST})"
        given = (alerts is None, listed(alerts or ()))
        queries = dict(session.db.execute(f"SELECT id, query FROM alerts WHERE {chosen}", given))
        self._session = session
        found = Matcher(session, keys).find([_parsed(query) for query in queries.values()])
        self._found = dict(zip(queries, found, strict=True))

    def pairs(self) -> list[tuple[int, int]]:
        """Each alert with the key of each article that matches it."""
        return [(alert, key) for alert, own in self._found.items() for key in own.keys.tolist()]

    def words(self, pairs: Sequence[tuple[int, int]]) -> list[list[str]]:
        """For each alert and article, a word for each term that matches: the query's own, or else
        the article's first that means the same.

        `Matcher.words` reads each article by itself, which is too slow for an add.
        """
        keys_by_alert = defaultdict(set)
        for alert, key in pairs:
            keys_by_alert[alert].add(key)
        first = min((key for _, key in pairs), default=0)
        found: dict[tuple[int, int], list[str]] = defaultdict(list)
        translated: dict[int, list[tuple[int, Sense]]] = defaultdict(list)
        for alert in keys_by_alert.keys() & self._found.keys():
            own = self._found[alert]
            for term, has in own.terms.items():
                if keys := keys_by_alert[alert].intersection(own.keys[has[own.matches]].tolist()):
                    spelt = words.with_phrases(self._session.db, term.spellings, False, first)
                    for key in keys.intersection(spelt.tolist()):
                        found[alert, key].append(" ".join(term.spellings))
                    for key in keys.difference(spelt.tolist()):
                        translated[key] += [(alert, sense) for sense in term.senses]
        for key, word_for in _words_by_meaning(self._session, sorted(translated)):
            for alert, sense in translated[key]:
                found[alert, key].append(word_for(sense))
        return [list(dict.fromkeys(found[pair])) for pair in pairs]


def _words_by_meaning(
    session: Session, keys: list[int]
) -> Iterator[tuple[int, Callable[[Sense], str]]]:
    """Each key with a function that gives the article's word for a sense."""
    for start in range(0, len(keys), _ARTICLES_AT_ONCE):
        articles = records.articles(session.db, keys[start : start + _ARTICLES_AT_ONCE], whole=True)
        texts = ["\n".join(words.indexed_text(article)) for article in articles.values()]
        read = words.meanings(session.model, texts)
        for key, text, (a, b) in zip(articles, texts, pairwise(read.words.starts), strict=True):
            own = read.words.spans[a:b], read.ids[a:b].tolist(), read.countries[a:b].tolist()
            yield key, partial(_word_for, text, *own)


def _word_for(text: str, spans: Any, ids: list[int], countries: list[int], sense: Sense) -> str:
    alike = ((id_, ids) for id_ in (sense.id, *sense.equivalents))
    for wanted, among in (*alike, (sense.country, countries)):
        if wanted >= 0 and wanted in among:
            start, end = spans[among.index(wanted)]
            return text[start:end]
    return sense.text
