import csv
import errno
import json
import tempfile
from datetime import UTC, date, datetime, timedelta, timezone

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import samestory
from samestory.article import Article
from samestory.errors import SamestoryError
from samestory.outputs import table
from samestory.outputs.writing import check_output, write_rows
from samestory.sources.reading import read_articles
from samestory.sources.tables.columns import RECORD_COLUMNS
from samestory.sources.tables.records import to_record
from samestory.sources.tables.rows import read_rows

FORMATS = ["jsonl", "json", "csv", "tsv", "parquet", "xlsx", "jsonl.gz", "csv.gz"]
INDIA = timezone(timedelta(hours=5, minutes=30))


def round_trip(articles, path):
    write_rows(map(to_record, articles), path, RECORD_COLUMNS)
    return list(read_articles([path]))


@pytest.mark.parametrize("suffix", FORMATS)
def test_records_read_back_the_same(tmp_path, suffix):
    moment = datetime(2024, 3, 2, 1, 2, 3, tzinfo=INDIA)
    articles = [
        Article("007", "=1+1", "'-x", "Long 🌧 text. " * 6000 + "End", "en", moment),
        Article("-a", "@home", published=datetime(2024, 1, 1, 9, tzinfo=UTC), source="Bote"),
        Article("9", url="http://127.0.0.1:9/a", source="127.0.0.1", problem="download failed"),
    ]
    for article in articles:
        article.extra = {"story": "s1", "summary": "not the description"}
    assert round_trip(articles, tmp_path / f"out.{suffix}") == articles


@settings(
    derandomize=True,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(FORMATS),
    st.lists(st.text("=+-@'\",;\t\r\n 1aé中<&_x0", max_size=12), min_size=1, max_size=4),
)
def test_any_text_survives(tmp_path, suffix, notes):
    articles = [Article(str(n), "Rain", extra={"note": note}) for n, note in enumerate(notes)]
    assert round_trip(articles, tmp_path / f"out.{suffix}") == articles


def test_formulas_stay_text(tmp_path):
    rows = [{"title": "=SUM(A1)", "change": -1.5}]
    write_rows(rows, tmp_path / "a.xlsx", [])
    title, change = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert (title.value, title.data_type, change.value) == ("=SUM(A1)", "s", -1.5)
    write_rows(rows, tmp_path / "a.csv", [])
    with (tmp_path / "a.csv").open(newline="") as stream:
        assert list(csv.reader(stream))[1] == ["'=SUM(A1)", "-1.5"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_columns_and_types_that_appear_late(tmp_path, suffix):
    rows = [{"id": number, "x": None} for number in range(2100)]
    rows.append({"id": "a", "x": 0.5, "late": "cut \ud83d", "empty": {}, "big": 2**70})
    write_rows(rows, tmp_path / f"a.{suffix}", ["id"])
    *_, (_, last) = read_rows(tmp_path / f"a.{suffix}")
    assert [str(cell) for cell in last.values()] == ["a", "0.5", "cut \ufffd", "{}", str(2**70)]


def test_parquet_keeps_types(tmp_path):
    rows = [{"id": 1, "lead": True, "tags": ["a"]}, {"id": 2, "lead": None, "tags": []}]
    write_rows(rows, tmp_path / "a.parquet", [])
    assert [row for _, row in read_rows(tmp_path / "a.parquet")] == rows


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_interrupted_run_leaves_the_earlier_output(tmp_path, suffix):
    def rows():
        yield {"id": 1}
        raise KeyboardInterrupt

    path = tmp_path / f"out.{suffix}"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_rows(rows(), path, ["id"])
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"), [("a.docx", "must end in"), ("gone/a.csv", "there is no folder")]
)
def test_a_bad_output_is_refused(tmp_path, name, message):
    with pytest.raises(SamestoryError, match=message):
        check_output(tmp_path / name)


def test_text_that_looks_like_a_workbooks_own_markup_stays_text(tmp_path):
    row = {"title": "<r><t>Rain</t> & snow</r>"}
    write_rows([row], tmp_path / "a.xlsx", ())
    assert [found for _, found in read_rows(tmp_path / "a.xlsx")] == [row]


def test_a_full_disk_under_a_workbook_gets_a_sentence_and_leaves_nothing(tmp_path, monkeypatch):
    def fill_up(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("xlsxwriter.workbook.ZipFile", fill_up)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(SamestoryError, match=r"a\.xlsx cannot be written: No space"):
        write_rows([{"title": "Rain"}], tmp_path / "a.xlsx", ())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-A1", "@SUM(A1)", " =1+1", "\tx"])
def test_no_csv_cell_starts_a_formula(tmp_path, text):
    write_rows([{"title": text}], tmp_path / "a.csv", ())
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == f"'{text}"


def test_a_private_output_stays_private(tmp_path):
    (path := tmp_path / "a.csv").touch(0o600)
    mode = path.stat().st_mode
    write_rows([{"title": "Rain"}], path, ())
    assert path.stat().st_mode == mode


def test_a_sheet_can_be_filtered_and_sorted_by_date(tmp_path):
    rows = [
        {"title": "Rain " * 40, "published": "2024-03-02T06:30:00+05:30"},
        {"title": "Snow", "published": "soon"},
    ]
    write_rows(rows, tmp_path / "a.xlsx", ())
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert sheet.auto_filter.ref == "A1:B3"
    assert [cell.value for cell in sheet["B"]] == ["published", datetime(2024, 3, 2, 1), "soon"]
    assert 20 < sheet.column_dimensions["B"].width < sheet.column_dimensions["A"].width < 70


NUMBERS = st.integers(-(2**64), 2**64) | st.integers(-9, 9) | st.floats(allow_nan=False)
TIMES = st.dates() | st.datetimes()


@settings(
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(
        [NUMBERS, TIMES, st.lists(NUMBERS, max_size=2), NUMBERS | st.booleans()]
    ).flatmap(lambda values: st.lists(values | st.none(), max_size=5))
)
def test_parquet_changes_no_value_whatever_follows_it(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(table, "BATCH_ROWS", 2)
    write_rows([{"x": cell} for cell in cells], tmp_path / "a.parquet", ["x"])
    for cell, read in zip(
        cells, pq.read_table(tmp_path / "a.parquet")["x"].to_pylist(), strict=True
    ):
        if isinstance(read, str):
            assert read == str(cell) or json.loads(read) == cell
        elif type(cell) is date and isinstance(read, datetime):
            assert read == datetime(cell.year, cell.month, cell.day)
        else:
            assert read == cell


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["2024-03-02", date(2024, 3, 3), None], [date(2024, 3, 2), date(2024, 3, 3), None]),
        (
            ["2024-03-02", "2024-03-02T06:30:00+05:30"],
            [datetime(2024, 3, 2, tzinfo=UTC), datetime(2024, 3, 2, 1, tzinfo=UTC)],
        ),
    ],
)
def test_published_is_a_time_in_parquet(tmp_path, given, expected):
    write_rows([{"published": cell} for cell in given], tmp_path / "a.parquet", ())
    assert pq.read_table(tmp_path / "a.parquet")["published"].to_pylist() == expected


def test_empty_columns_keep_their_types_in_parquet(tmp_path):
    write_rows([{"id": 7}], tmp_path / "a.parquet", ["id", "copy_of", "story", "published", "url"])
    types = [str(kind) for kind in pq.read_schema(tmp_path / "a.parquet").types]
    assert types == ["int64", "int64", "int64", "timestamp[us, tz=UTC]", "string"]


def test_a_sheet_shows_no_time_for_a_date(tmp_path):
    rows = [{"published": "2024-03-02"}, {"published": datetime(2024, 3, 2, 9, tzinfo=UTC)}]
    write_rows(rows, tmp_path / "a.xlsx", ())
    _, day, moment = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert (day.number_format, moment.number_format) == ("yyyy-mm-dd", "yyyy-mm-dd hh:mm")


def test_parquet_and_xlsx_record_what_made_them(tmp_path):
    made = {"model": "fast", "strictness": 0.5}
    for name in ("a.parquet", "a.xlsx"):
        write_rows([{"id": 1}], tmp_path / name, (), settings=made)
    made["version"] = samestory.__version__
    assert json.loads(pq.read_schema(tmp_path / "a.parquet").metadata[b"samestory"]) == made
    workbook = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert json.loads(workbook.properties.description) == {"samestory": made}
    assert workbook.custom_doc_props["samestory model"].value == "fast"


def test_a_csv_for_excel_says_that_it_is_utf8(tmp_path):
    write_rows([{"title": "İzmir"}], tmp_path / "a.csv", (), for_excel=True)
    assert (tmp_path / "a.csv").read_bytes() == "\ufefftitle\r\nİzmir\r\n".encode()
    assert [row for _, row in read_rows(tmp_path / "a.csv")] == [{"title": "İzmir"}]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_date_reads_back_as_a_date(tmp_path, suffix):
    articles = [Article("1", "Rain", published=datetime(2024, 1, 1, tzinfo=UTC), date_only=True)]
    assert round_trip(articles, tmp_path / f"out.{suffix}") == articles
