from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory import Article

pytest.importorskip("rjieba", reason="needs the forest extra")

from samestory.models.forest.features import feature_names, pair_features, read_articles
from samestory.models.forest.fields import fields_of
from samestory.models.forest.groups import Group
from samestory.models.forest.wording import overlap, wording_of

DIRECTIONS = {"North.": (1, 0, 0), "East.": (0, 1, 0), "Between.": (0.6, 0.8, 0)}


def by_direction(texts):
    return {text: np.array(DIRECTIONS.get(text, (0, 0, 1)), np.float32) for text in texts}


def features(a, b):
    [row] = pair_features([read_articles([a, b], by_direction)], Group.ALL)
    return dict(zip(feature_names(Group.ALL), row.tolist(), strict=True))


@pytest.mark.parametrize(
    ("article", "expected"),
    [
        (Article(title="T"), ("T", "T", "T", "T")),
        (Article(description="One. Two."), ("One.", "One. Two.", "One.", "One. Two.")),
        (Article(title="T", text="One. Two."), ("T", "One.", "One.", "One. Two.")),
        (
            Article("", "T", "D", "One. Two. Six. Ten. End."),
            ("T", "D", "One.", "One. Two. Six. Ten."),
        ),
    ],
)
def test_missing_fields_get_the_papers_stand_ins(article, expected):
    assert fields_of(article).texts == expected


@pytest.mark.parametrize(("length", "kept"), [(170, 3), (171, 2), (600, 1)])
def test_the_snippet_is_whole_sentences_within_512_characters(length, kept):
    sentence = "W" * (length - 1) + "."
    assert fields_of(Article(text=" ".join([sentence] * 5))).sentences == (sentence,) * kept


def test_phrases_end_at_stop_words_and_punctuation():
    found = wording_of("The Harbour Bridge was shut, ferry crews strike", "en")
    assert found.phrases == ("harbour bridge", "shut", "ferry crews strike")


def test_words_are_found_in_other_scripts():
    assert wording_of("北京发生地震", "zh").words == ("北京", "发生", "地震")
    assert wording_of("दिल्ली में भूकंप।", "hi").phrases == ("दिल्ली", "भूकंप")
    assert wording_of("İZMİR", "tr").words == ("izmir",)


@pytest.mark.parametrize(("other", "matches"), [("abcdefxx", 1), ("abcdexxx", 0), ("abcdef", 1)])
def test_phrases_match_from_three_quarters_of_the_longer(other, matches):
    assert overlap(wording_of("abcdefgh", None), wording_of(other, None))[3] == matches


def test_overlap_is_a_count_a_span_and_a_proportion():
    a, b = wording_of("Quake in Izmir", "en"), wording_of("Izmir, quakes, storm, flood, hail", "en")
    assert overlap(a, b) == [1, 5, 2 / 8, 2, 10.5, 4 / 7]
    assert overlap(a, wording_of("!", "en")) == [0] * 6


def test_the_movers_distance_pairs_the_closest_sentences_first():
    found = features(Article(text="North.\nEast."), Article(text="Between.\nEast.\nOther."))
    assert found["sentence mover's distance"] == pytest.approx((0 + 0.4) / 2, abs=1e-3)


def test_a_cross_field_feature_is_the_mean_of_both_ways():
    found = features(Article("", "North.", "Other."), Article("", "East.", "North."))
    assert found["title: cosine"] == found["title: word count"] == 0
    assert found["title / description: cosine"] == found["title / description: word count"] == 0.5


def test_days_apart_needs_both_dates():
    early, late = (Article(title="T", published=datetime(2020, 1, d, tzinfo=UTC)) for d in (1, 4))
    assert features(early, late)["days apart"] == 3
    assert np.isnan(features(early, Article(title="T"))["days apart"])


texts = st.lists(st.sampled_from([*DIRECTIONS, "the", "地震", "Nord", "!"]), max_size=6).map(
    " ".join
)
articles = st.builds(Article, title=texts, description=texts, text=texts)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(articles, articles)
def test_features_are_finite_and_the_same_in_either_order(a, b):
    one, other = (list(features(*pair).values())[:-1] for pair in ((a, b), (b, a)))
    assert one == other
    assert np.isfinite(one).all()
