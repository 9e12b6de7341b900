from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations

import numpy as np
import pytest

import samestory
from samestory.article import Article
from samestory.models.cascade import CascadeModel
from samestory.models.excerpts import excerpt, pack, unpack
from samestory.models.folder import built_in_model
from samestory.models.reranker import PairScores
from samestory.sources.objects import to_articles


class Contrarian:
    """A reranker that says the opposite of the fast model, and counts what it reads."""

    mean_score = 2.5

    def __init__(self):
        self.titles = []

    def read(self, articles):
        self.titles += [article.title for article in articles]
        return articles

    def rerank(self, pairs, first):
        return PairScores(replace(first.scores, overall=5 - first.scores.overall), 1 - first.links)


@pytest.fixture
def articles(example_rows):
    return list(to_articles(example_rows))


@pytest.fixture
def every_pair(articles):
    return np.triu_indices(len(articles), 1)


def test_only_doubtful_links_reach_the_reranker(articles, every_pair):
    reranker = Contrarian()
    first = built_in_model().encode(articles).link(*every_pair)
    doubtful = (first >= 0.3) & (first <= 0.8)
    links = CascadeModel(built_in_model(), reranker, (0.3, 0.8)).encode(articles).link(*every_pair)
    assert 0 < doubtful.sum() < len(articles) / 2
    assert links.tolist() == np.where(doubtful, 1 - first, first).tolist()
    asked = {articles[row].title for side in every_pair for row in side[doubtful]}
    assert set(reranker.titles) == asked


def test_grouping_asks_only_about_pairs_that_a_looser_and_a_stricter_one_disagree_on(articles):
    loose, strict = (samestory.cluster(articles, strictness=at).labels for at in (0.2, 0.8))
    contested = {
        articles[a].title
        for a, b in permutations(range(len(articles)), 2)
        if (loose[a] == loose[b]) != (strict[a] == strict[b])
    }
    reranker = Contrarian()
    reranked = samestory.cluster(articles, model=CascadeModel(built_in_model(), reranker, (0, 1)))
    assert set(reranker.titles) <= contested
    assert 0 < len(reranker.titles) < len(articles) / 2
    assert reranked.labels != samestory.cluster(articles).labels


def test_the_doubtful_links_are_those_near_the_strictness(articles):
    model = CascadeModel(built_in_model(), Contrarian(), (0.3, 0.7))
    reranked = samestory.cluster(articles, model=model, strictness=0.95)
    assert reranked.labels != samestory.cluster(articles, strictness=0.95).labels


def test_every_score_is_the_rerankers_and_each_article_is_read_once(articles, every_pair):
    reranker = Contrarian()
    model = CascadeModel(built_in_model(), reranker)
    first = built_in_model().encode(articles).score(*every_pair).overall
    assert model.encode(articles).score(*every_pair).overall.tolist() == (5 - first).tolist()
    model.encode(articles).score(*every_pair)
    assert len(reranker.titles) == len({pack(article) for article in articles})


def test_records_hold_all_that_the_reranker_needs(articles, every_pair):
    encoded = CascadeModel(built_in_model(), Contrarian()).encode(articles)
    reranker = Contrarian()
    decoded = CascadeModel(built_in_model(), reranker).decode(encoded.records())
    assert (
        decoded.score(*every_pair).overall.tolist() == encoded.score(*every_pair).overall.tolist()
    )
    assert set(reranker.titles) == {article.title for article in articles}


def test_no_pairs_and_no_articles_are_no_error():
    model = CascadeModel(built_in_model(), Contrarian())
    assert samestory.score([], model=model) == []
    assert len(samestory.cluster([], model=model)) == 0


def test_an_excerpt_keeps_the_date_and_the_translations_but_no_other_field():
    article = Article(
        id="7",
        title="Überschrift",
        text="слово " * 5000,
        published=datetime(2024, 3, 1, 12, tzinfo=UTC),
        extra={"title_en": "Headline\ud83d", "text_en": float("nan"), "desk": "foreign"},
    )
    kept = unpack(pack(article))
    assert kept == excerpt(article)
    assert (kept.id, kept.published, len(kept.text)) == ("", article.published, 4000)
    assert kept.extra == {"title_en": "Headline"}
