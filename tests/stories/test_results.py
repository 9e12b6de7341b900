from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

import samestory

REPORTS = [
    {"title": "BERGEN PORT SHUT BY STORM?", "published": "2024-03-02"},
    {"title": "Storm closes the port of Bergen until Friday", "published": "2024-03-03"},
    {"text": "The port of Bergen was closed by a storm."},
]


def test_a_story_is_led_by_a_plain_headline_and_knows_its_first_date():
    [story] = samestory.cluster(REPORTS)
    assert story.headline == REPORTS[1]["title"]
    assert story.first_published == datetime(2024, 3, 2, tzinfo=UTC)


def test_a_headline_stays_text_in_a_notebook():
    page = samestory.cluster([{"title": "Storm <marquee> closes the port of Bergen"}])._repr_html_()
    assert "Storm &lt;marquee&gt; closes" in page


def test_results_show_as_escaped_tables_in_a_notebook(tmp_path):
    row = {"id": "<i>", "title": "Storm <marquee> closes the $5 port", "source": "<marquee>"}
    stories = samestory.cluster([row])
    with samestory.Store(tmp_path / "news.db") as store:
        store.add([row])
        hits, page = store.search("storm"), store.stories()
        shown = [hits, hits[0], page, page[0], store.story(1)]
    for result in [stories, stories[0], stories[:1], samestory.compare(row, row), *shown]:
        html = result._repr_html_()
        assert "Storm &lt;marquee&gt; closes" in html and "tex2jax_ignore" in html
        assert "<marquee>" not in html and "<i>" not in html


def test_a_long_list_is_cut_in_a_notebook():
    html = samestory.score([(REPORTS[0], REPORTS[1])] * 25)._repr_html_()
    assert html.count("<tr>") == 21 and "and 5 more" in html


@pytest.mark.parametrize("index", [[7, 3, 5, 1], [0, 0, 1, 1]])
def test_the_result_joins_the_frame_as_it_was_clustered(index):
    titles = [REPORTS[1]["title"], None, "Chess final ends in a draw", REPORTS[1]["title"]]
    frame = pd.DataFrame({"title": titles, "story": list("wxyz")}, index=index)
    stories = samestory.cluster(frame)
    frame.iloc[:, 1] = "changed"
    joined = stories.to_frame()
    assert list(joined.index) == index and list(joined.original_story) == list("wxyz")
    assert joined.story.dtype == "Int64" and joined.story.tolist() == [1, pd.NA, 2, 1]
    assert joined.story_headline.iloc[3] == titles[0]
    assert list(frame.columns) == ["title", "story"]


def test_polars_frames_columns_and_lists_join_too():
    titles = [REPORTS[1]["title"], "Chess final ends in a draw", REPORTS[1]["title"]]
    lazy = pl.LazyFrame({"id": [4, 5, 6], "title": titles})
    assert samestory.cluster(lazy).to_frame()["story"].to_list() == [1, 2, 1]
    column = pd.Series(titles, index=list("abc"))
    assert samestory.cluster(column).to_frame().story.to_dict() == {"a": 1, "b": 2, "c": 1}
    assert samestory.cluster(titles).to_frame().story.tolist() == [1, 2, 1]
    assert samestory.cluster([]).to_frame().empty
