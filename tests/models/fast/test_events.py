"""Look-alike events are told apart by when, where and how they ended, and the evidence says so."""

import random

import numpy as np
import pytest

import samestory
from samestory import Article
from samestory.models.fast.feature_names import CLASHES, FEATURES, INPUTS
from samestory.models.fast.head import predict
from samestory.models.folder import built_in_model


def compare(a, b):
    return samestory.compare(*({"title": s} if isinstance(s, str) else s for s in (a, b)))


def reasons(result):
    return {reason.what: (reason.a, reason.b) for reason in result.evidence.reasons}


@pytest.mark.parametrize(
    ("a", "b", "what", "words"),
    [
        ("Fed raises rates", "Fed cuts rates", "opposite outcome", ("raises", "cuts")),
        ("Gericht: Arzt verurteilt", "Gericht: Arzt freigesprochen", "opposite outcome", None),
        ("Arsenal beat Chelsea 5-0", "Chelsea beat Arsenal 2-0", "swapped roles", None),
        ("Lyon bat Nantes 3-0", "Lyon bat Nantes 2-1", "different score", ("3-0", "2-1")),
        (
            "Oracle sues Intel over chip patents",
            "Intel sues Oracle over chip patents",
            "swapped roles",
            None,
        ),
        (
            "Nike first-quarter sales grow",
            "Nike third-quarter sales grow",
            "different period",
            None,
        ),
        ("3月の失業率が低下", "8月の失業率が低下", "different period", ("3月", "8月")),
        (
            "Blast injures four in Munich",
            "Blast injures four in Hamburg",
            "different town",
            ("Munich", "Hamburg"),
        ),
        ("Пожар на складе в Казани", "Warehouse fire in Novosibirsk", "different town", None),
    ],
)
def test_a_look_alike_is_told_apart_for_the_right_reason(a, b, what, words):
    result = compare(a, b)
    assert result.score == compare(b, a).score > 2.5
    assert what in reasons(result)
    assert words in (None, reasons(result)[what])
    assert len(set(samestory.cluster([{"title": a}, {"title": b}]).labels)) == 2


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Queen dies", "Queen Elizabeth II dies aged 96"),
        ("Arsenal beat Chelsea 5-0", "Chelsea lose 0-5 to Arsenal"),
        ("Biden meets Xi for trade talks", "Xi meets Biden for trade talks"),
        ("Mill fire in Salford injures six", "Six hurt in Greater Manchester mill fire"),
        ("Earthquake strikes Hualien", "花莲发生地震"),
        ("TSMC to build chip plant in Arizona", "台积电将在亚利桑那州建芯片厂"),
        ("Ferry sinks off Lombok, 4 dead", "Lombok ferry sinking: death toll rises to 19"),
    ],
)
def test_a_true_pair_stays_together_and_is_given_no_reason(a, b):
    result = compare(a, b)
    assert result.score < 2.5
    assert not result.evidence.reasons
    assert not result.evidence.clashes.keys() & {"names", "places"}


@pytest.mark.parametrize("update", [("three", "five"), ("120", "200")])
def test_a_headline_whose_toll_rose_stays_in_its_story(update):
    title = "Earthquake near Izmir kills three people and injures 120"
    assert len(samestory.cluster([{"title": title}, {"title": title.replace(*update)}])) == 1


def test_a_brief_years_later_is_another_story_but_a_reprint_is_not(example_rows):
    def published(article, *days):
        return [{**article, "id": day, "published": day} for day in days]

    brief = {"title": "Two killed in crash on M1"}
    assert compare(*published(brief, "2021-03-04", "2021-03-05")).score < 2.5
    later = published(brief, "2021-03-04", "2024-03-04")
    assert reasons(compare(*later)) == {"different day": ("2021-03-04", "2024-03-04")}
    assert len(set(samestory.cluster(later).labels)) == 2
    longest = max(example_rows, key=lambda row: len(row.get("text") or ""))
    full = {"title": longest["title"], "text": longest["text"]}
    assert compare(*published(full, "2021-03-04", "2021-04-20")).score < 2.5


def test_no_clash_ever_helps_a_pair():
    model, rng = built_in_model(), np.random.default_rng(0)
    rows = rng.random((200, len(FEATURES)), np.float32)
    worse = rows.copy()
    worse[:, len(INPUTS) :] += rng.random((200, len(CLASHES)), np.float32)
    for network in (model.scoring, model.linking):
        assert (predict(network, worse) <= predict(network, rows)).all()


def test_any_jumble_of_figures_scores_the_same_in_either_order():
    pieces = (
        "1 07 2024 3-1 - / : . , % $ 万 亿 第 月 Q # May third th not beat Rome dead ' " + "9" * 22
    )
    rng = random.Random(0)
    titles = [
        rng.choice(["", " "]).join(rng.choices(pieces.split(), k=rng.randint(0, 9)))
        for _ in range(2000)
    ]
    encoded = built_in_model().encode(Article(title=title) for title in titles)
    left, right = np.arange(1000), np.arange(1000, 2000)
    scores = encoded.score(left, right).overall
    assert np.isfinite(scores).all()
    assert scores == pytest.approx(encoded.score(right, left).overall, abs=1e-4)


def test_the_evidence_says_when_only_the_start_was_read():
    short, long = (
        {"title": "Port closes", "text": "The storm shut the port. " * n} for n in (5, 300)
    )
    assert compare(short, short).evidence.partly_read == []
    assert compare(short, long).evidence.partly_read == ["b"]
    assert "Only the start of article B was read." in repr(compare(short, long))


def test_the_source_of_a_page_is_read_as_its_article(example_rows):
    def source(row):
        menu = "".join(f'<li class="nav"><a href="/s{n}">Section {n}</a></li>' for n in range(200))
        story = f"<article><h1>{row['title']}</h1><p>{row['text']}</p></article>"
        return f"<!DOCTYPE html><html><body><nav><ul>{menu}</ul></nav>{story}</body></html>"

    rows = [row for row in example_rows if len(row.get("text") or "") > 300]
    other = max(rows, key=lambda row: samestory.compare(rows[0], row).score)
    assert samestory.compare(source(rows[0]), source(other)).score > 3.5
    assert samestory.compare(source(rows[0]), rows[0]).score < 1.5
