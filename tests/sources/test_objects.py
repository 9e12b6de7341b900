import copy
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.objects import to_article, to_articles

COLUMNS = {
    "id": [1, 2],
    "Headline": ["Rain", None],
    "Body": [None, "It snows."],
    "Date": [datetime(2024, 3, 2), None],
    "tags": [["a"], []],
}
ARTICLES = [
    Article(1, "Rain", published=datetime(2024, 3, 2, tzinfo=UTC), extra={"tags": ["a"]}),
    Article(2, text="It snows.", extra={"tags": []}),
]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).set_index("id"),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
    ],
)
def test_frames(frame):
    articles = list(to_articles(frame))
    assert articles == ARTICLES
    assert type(articles[0].id) is int


def test_a_row_of_a_frame():
    assert to_article(pd.DataFrame(COLUMNS).iloc[0]) == ARTICLES[0]


def test_a_string_is_text_even_if_it_looks_like_a_url():
    article = to_article("http://127.0.0.1:9/a")
    assert (article.text, article.url) == ("http://127.0.0.1:9/a", None)


def test_the_users_objects_stay_as_they_are():
    given = [
        {"headline": "Rain", "link": "http://localhost/a", "desk": "x"},
        Article(title="Snow", published=datetime(2024, 3, 2), extra={"title": 1}, problem="wall"),
    ]
    before = copy.deepcopy(given)
    first, second = to_articles(given)
    assert given == before
    assert (first.source, first.extra) == ("localhost", {"desk": "x"})
    assert (second.published.tzinfo, second.extra, second.problem) == (UTC, {"title": 1}, "wall")
    assert second.id


def test_empty_items_keep_their_place():
    assert [a.text for a in to_articles(["", None, {}, "Rain"])] == ["", "", "", "Rain"]


@pytest.mark.parametrize("value", ["Rain", {"title": "Rain"}, 3, [3], [{"foo": "Rain"}]])
def test_what_is_no_collection_of_articles_is_refused(value):
    with pytest.raises(InputError):
        list(to_articles(value))
