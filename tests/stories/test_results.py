from datetime import UTC, datetime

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
