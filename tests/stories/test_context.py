from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import samestory
from samestory.article import Article
from samestory.stories.context import in_context
from samestory.stories.details import Details

TOWNS = ["Ashby", "Brampton", "Corwen", "Denholm", "Elstow"]
FORECAST = (
    "Cloud will thicken through the morning, with rain from the west by noon and a fresh breeze. "
    "The evening turns drier, and the night stays mild. Pollen counts are low, and the sun sets "
    "shortly before nine. Tomorrow looks brighter, though showers may return over higher ground."
)


def on(day, title, text="", source="Vale Voice", hour=8):
    published = datetime(2024, 7, 1, hour, tzinfo=UTC) + timedelta(days=day)
    return Article(f"{day}-{hour}-{source}-{title}", title, "", text, None, published, None, source)


def weather(day=0):
    return [on(day, f"Weather in {town} today: rain and wind later", FORECAST) for town in TOWNS]


def hints():
    text = "Stuck on the puzzle? Here are clues for each group of words, and then the answers."
    return [on(day, f"Word Grid hints and answers for game {410 + day}", text) for day in range(8)]


def markets():
    return [on(day, "Shares close higher as banks gain") for day in range(7)]


@pytest.mark.parametrize("articles", [weather(), hints(), markets()])
def test_what_comes_back_in_one_frame_is_no_story(articles):
    stories = samestory.cluster(articles)
    assert len(stories) == len(articles)
    assert not any(placement.copy_of for placement in stories.placements)


@pytest.mark.parametrize("articles", [weather(), hints(), markets()])
def test_a_store_comes_to_see_the_frame(articles, tmp_path):
    with samestory.Store(tmp_path / "news.db") as store:
        stories = [store.add([article]).outcomes[0].story for article in articles]
    # The first few have no collection yet to show what is usual.
    assert all(stories.count(story) == 1 for story in stories[4:])


def test_one_filling_of_a_template_is_still_one_story():
    again = on(0, "Weather in Corwen today: rain and wind later", FORECAST, hour=9)
    labels = samestory.cluster([*weather(), again]).labels
    assert labels[-1] == labels[2]
    assert len(set(labels)) == len(TOWNS)


def test_a_toll_that_rises_fills_no_template():
    tolls = [(8, 12), (14, 19), (22, 31)]
    articles = [on(0, f"Izmir earthquake death toll rises to {n}", hour=hour) for hour, n in tolls]
    assert len(samestory.cluster(articles)) == 1


def test_outlets_that_word_a_headline_alike_fill_no_template():
    verbs = ["Raises", "Lifts", "Hikes", "Increases"]
    articles = [on(0, f"Norges Bank {v} Key Rate To 4.5 Percent", source=v) for v in verbs]
    assert len(samestory.cluster(articles)) == 1


def test_a_full_article_reprinted_day_after_day_is_one_story():
    articles = [on(2 * n, "A wet week lies ahead", FORECAST, f"Outlet {n}") for n in range(6)]
    [story] = samestory.cluster(articles)
    assert story.independent_reports == 1
    encoded = in_context(
        samestory.load_model().encode(articles), Details.of(articles), np.arange(6)
    )
    assert (encoded.link(*np.triu_indices(len(articles), 1)) > 0.5).all()
