import pytest

QUAKE = "Earthquake near Izmir kills three people and injures 120"


def reports(store, **times):
    store.add({"title": QUAKE, "source": name, "published": when} for name, when in times.items())
    return store.story(store.stories()[0].id)


@pytest.mark.parametrize("day", ["2025-05-12", "2025-05-12T00:00:00Z"])
def test_a_date_is_not_midnight(store, day):
    story = reports(store, Print=day, Alpha="2025-05-12T06:00", Beta="2025-05-12T09:00")
    assert story.first_order == "unknown"
    assert [member.article.source for member in story.first_reports] == ["Alpha", "Print"]
    rows = {(row["a"], row["b"]): row for row in store.coverage().rows()}
    assert [pair for pair, row in rows.items() if row["a_first"]] == [("Alpha", "Beta")]
    assert rows["Print", "Alpha"]["order_unknown"] == 1


def test_the_day_before_is_first_and_one_time_is_a_tie(store):
    story = reports(store, Alpha="2025-05-12T06:00", Beta="2025-05-12T06:00")
    assert (story.first_order, next(store.coverage().rows())["ties"]) == ("tie", 1)
    story = reports(store, Print="2025-05-11")
    assert (story.first_order, story.first_report.article.source) == ("certain", "Print")


def test_an_exclusive_is_missed_too(store):
    reports(store, Alpha="2025-05-12T06:00", Beta="2025-05-12T09:00")
    store.add([{"title": "Heron nests by the reservoir", "source": "Alpha"}])
    assert [story.size for story in store.missed_stories("source", "Beta")] == [1]
