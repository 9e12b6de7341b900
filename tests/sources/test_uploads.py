"""What a store and its upload page rely on: given rows, lenient reading and previews."""

from dataclasses import astuple
from datetime import date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet
import pytest

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.advice import FOR_WEB
from samestory.sources.objects import to_articles
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.preview import preview_file
from samestory.sources.reading import read_articles
from samestory.sources.tables.records import to_record


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25",
        "20240325",
        "25/03/2024",
        "25. März 2024",
        "2024年3月25日",
        45376,
        date(2024, 3, 25),
    ],
)
def test_a_day_is_written_back_as_a_day(cell):
    [article] = to_articles([{"title": "Rain", "date": cell}])
    assert article.date_only
    assert to_record(article)["published"] == date(2024, 3, 25)
    assert list(to_articles([article])) == list(to_articles([to_record(article)])) == [article]


@pytest.mark.parametrize(
    "cell", ["2024-03-25T00:00Z", "25/03/2024 0:00", "25 mars 2024 00:00", datetime(2024, 3, 25)]
)
def test_midnight_stays_a_stamp(cell):
    [article] = to_articles([{"title": "Rain", "date": cell}])
    assert to_record(article)["published"].isoformat() == "2024-03-25T00:00:00+00:00"


def test_a_stamp_keeps_its_zone():
    [article] = to_articles([{"title": "Rain", "date": "25 March 2024 07:30 +09:00"}])
    assert article.published.utcoffset() == timedelta(hours=9)


def test_a_row_is_kept_as_given_and_passes_through(saved):
    path = saved("a.csv", "Desk,Headline,Date,Body\nN, Rain ,25/03/2024,N/A\n")
    [article] = read_articles([path], ReadOptions(keep_rows=True))
    row = [("Desk", "N"), ("Headline", " Rain "), ("Date", "25/03/2024"), ("Body", "N/A")]
    assert list(article.row.items()) == row
    [again] = to_articles([article], ReadOptions(keep_rows=True))
    assert astuple(again) == astuple(article)
    assert next(read_articles([path])).row is None
    made = to_articles([dict(row), Article(title="Sun")], ReadOptions(keep_rows=True))
    assert [a.row for a in made] == [dict(row), None]


def test_lenient_reading_keeps_the_good_rows_and_lists_the_bad(saved):
    paths = [
        saved("a.csv", 'id,title\n1,Rain\n2,Sun, then fog\n3,"Hail\n4,Snow\n'),
        saved("b.svg", "<svg/>"),
        saved("c.jsonl", '{"title": "Wind"}\n{"title"\n7\n{"title": "Frost"}\n'),
    ]
    counts = ReadCounts(lenient=True)
    titles = [a.title for a in read_articles(paths, counts=counts)]
    assert titles == ["Rain", "Snow", "Wind", "Frost"]
    places = {bad.origin.removeprefix(str(paths[0].parent))[1:] for bad in counts.bad_rows}
    assert places == {"a.csv, row 3", "a.csv, row 4", "b.svg", "c.jsonl, line 2", "c.jsonl, line 3"}
    assert counts.bad_rows[0].cause.startswith("has 3 cells")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.txt", "\ufeff \r\n", "is empty"),
        ("a.js", "alert(1)", "is a script"),
        ("a.py", "print(1)", "is a script"),
        ("a.txt", "#!/bin/sh\nls", "is a script"),
        ("a.xml", '<?xml version="1.0"?>\n<svg xmlns="x"></svg>', "is an SVG"),
    ],
)
def test_what_is_no_news_is_refused_by_name(saved, name, content, cause):
    with pytest.raises(InputError, match=f"{name} {cause}"):
        list(read_articles([saved(name, content)]))
    assert preview_file(saved(name, content)).problem.startswith(f"{name} {cause}")


def test_one_column_may_serve_several_fields(saved):
    columns = dict.fromkeys(("id", "title", "text", "published"), "Kiji")
    path = saved("a.csv", "Kiji\nRain\n")
    [article] = read_articles([path], ReadOptions(columns=columns), ReadCounts())
    assert article == Article("Rain", "Rain", text="Rain", extra={"Kiji": "Rain"})


def test_nanoseconds_in_parquet(tmp_path):
    stamps = pa.array([1711324800_000000001], pa.timestamp("ns", "UTC"))
    table = pa.table(
        {"title": ["Rain"], "date": stamps, "seen": pa.ListArray.from_arrays([0, 1], stamps)}
    )
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    [article] = read_articles([tmp_path / "a.parquet"])
    assert article.published.isoformat() == "2024-03-25T00:00:00+00:00"
    assert [type(stamp) for stamp in article.extra["seen"]] == [datetime]


def test_a_preview_shows_what_to_choose(saved):
    path = saved("a.csv", "Kiji;Date\nRain;01/02/2024\nSun;02/02/2024\n")
    preview = preview_file(path, ReadOptions(advice=FOR_WEB), rows=1)
    assert (preview.format, preview.columns) == ("CSV or TSV", ["Kiji", "Date"])
    assert preview.rows == [{"Kiji": "Rain", "Date": "01/02/2024"}]
    assert preview.fields == {"published": "Date"}
    assert "title" in preview.missing
    assert "Choose the columns" in preview.problem
    chosen = preview_file(path, ReadOptions(columns={"title": "Kiji"}, advice=FOR_WEB))
    assert (chosen.problem, chosen.needs_date_order) == (None, True)
    assert "--" not in repr([preview, chosen])


def test_the_rows_before_a_break_stand(saved):
    counts = ReadCounts(lenient=True)
    articles = read_articles([saved("a.json", '[{"title": "Rain"}, {"title": "Sn')], counts=counts)
    assert [a.title for a in articles] == ["Rain"]
    assert "not valid JSON" in counts.bad_rows[0].cause
