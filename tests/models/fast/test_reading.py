import numpy as np
import pytest

from samestory import Article
from samestory.models.fast.encoding import readable_text
from samestory.models.fast.facts import FACT_KINDS
from samestory.models.fast.lexicon import NUMBER, PLACE, WEEKDAY, YEAR
from samestory.models.folder import built_in_model


def terms_of(title):
    article = Article(title=title)
    encoding, spans = built_in_model().reader.read_batch([article])
    text = readable_text(article)[0]
    return {text[s:e]: term for (s, e), term in zip(spans.terms, encoding.terms, strict=True)}


def identity(written):
    [term] = terms_of(written).values()
    return int(term["kind"]), int(term["spelling"])


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        (NUMBER, ["52,000", "52.000", "52 000", "٥٢٠٠٠", "５２０００"]),
        (NUMBER, ["6.3", "6,3"]),
        (NUMBER, ["350,000", "35万", "3,50,000", "35만"]),
        (NUMBER, ["12", "twelve", "zwölf", "двенадцать"]),
        (YEAR, ["2019", "٢٠١٩"]),
        (WEEKDAY, ["Tuesday", "Dienstag", "вторник", "星期二"]),
        (PLACE, ["United States", "U.S.", "US", "美国", "美國", "Estados Unidos", "США"]),
        (PLACE, ["Kassel", "KASSEL", "Кассель", "カッセル"]),
    ],
)
def test_spellings_of_one_thing_are_one_term(kind, spellings):
    assert {identity(written) for written in spellings} == {(kind, identity(spellings[0])[1])}


@pytest.mark.parametrize("pair", [("12", "13"), ("Tuesday", "Thursday"), ("Iran", "Iraq")])
def test_rivals_stay_apart(pair):
    assert identity(pair[0]) != identity(pair[1])


@pytest.mark.parametrize(
    ("kind", "value", "spellings"),
    [
        ("money", 68.7e9, ["$68.7 billion", "687亿美元", "68,7 Milliarden Dollar", "68,7 млрд $"]),
        ("percent", 2.5, ["2.5%", "2,5 Prozent", "%2,5"]),
        ("toll", 12, ["12 dead", "kills 12", "zwölf Tote", "12人死亡"]),
        ("score", 3001, ["3-1", "1:3", "3比1"]),
        ("round", 3, ["third quarter", "Q3", "3. Quartal", "第三季度", "3분기", "3e trimestre"]),
        ("day", 13005, ["13 May", "May 13th", "13 de mayo", "5月13日", "2025-05-13", "13.05.2025"]),
    ],
)
def test_spellings_of_one_fact_have_one_value(kind, value, spellings):
    found = built_in_model().reader.read(Article(title=written) for written in spellings).facts
    for written, facts in zip(spellings, found, strict=True):
        values = facts["value"][(facts["kind"] == FACT_KINDS.index(kind)) & (facts["strength"] > 0)]
        assert values == pytest.approx([value]), written


def test_writing_without_spaces_is_cut_into_words():
    assert {"地震", "政策"} <= terms_of("政府公布地震新政策").keys()


def test_stored_encodings_score_like_fresh_ones(example_rows):
    model = built_in_model()
    fresh = model.encode(Article(title=r["title"], text=r.get("text") or "") for r in example_rows)
    stored = model.decode(fresh.records()[::-1])
    rows = np.arange(len(example_rows))
    assert (fresh.link(rows, rows * 0) == stored.link(rows[::-1], rows * 0 + rows[-1])).all()


def test_an_article_is_stored_as_the_same_bytes_every_time(example_rows):
    articles = [Article(title=row["title"], text=row.get("text") or "") for row in example_rows]
    alone = [built_in_model().encode([article]).records()[0] for article in articles]
    assert built_in_model().encode(articles).records() == alone
