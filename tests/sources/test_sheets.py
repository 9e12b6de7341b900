import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from samestory.errors import InputError
from samestory.outputs.writing import write_rows
from samestory.sources.files import InputFile
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.tables.stray_cells import without_gaps


def read(path):
    counts = ReadCounts()
    return list(read_articles([path], ReadOptions(offline=True), counts)), counts.notes()


def xlsx(path, cells):
    with xlsxwriter.Workbook(path) as workbook:
        sheet, clock = workbook.add_worksheet(), workbook.add_format({"num_format": "hh:mm"})
        for place, value in cells.items():
            sheet.write(*place, value, clock if isinstance(value, time) else None)
    return path


def ods(path, cells):
    """One cell a row, as LibreOffice counts its way to them."""
    rows, last = [], -1
    for (row, column), value in cells.items():
        if row > last + 1:
            rows.append(
                f'<table:table-row table:number-rows-repeated="{row - last - 1}">'
                '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
            )
        gap = f'<table:table-cell table:number-columns-repeated="{column}"/>' if column else ""
        rows.append(
            f'<table:table-row>{gap}<table:table-cell office:value-type="string">'
            f"<text:p>{value}</text:p></table:table-cell></table:table-row>"
        )
        last = row
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="a">{"".join(rows)}</table:table>'
        )
    return path


@pytest.mark.parametrize("write", [xlsx, ods])
@pytest.mark.parametrize("far", [(1_048_575, 90), (1_048_575, 16_383), (900_001, 1000)])
def test_a_far_cell_costs_no_memory_and_no_row(tmp_path, write, far):
    cells = {(0, 0): "title", (1, 0): "Rain", (900_000, 0): "Snow", far: "x"}
    path = write(tmp_path / f"a.{write.__name__}", cells)
    narrowed = CalamineWorkbook.from_filelike(without_gaps(InputFile(path, "a")))
    assert max(narrowed.get_sheet_by_index(0, load_merged_cells=False).end) < 200
    articles, notes = read(path)
    assert [(a.title, a.extra) for a in articles] == [("Rain", {}), ("Snow", {})]
    assert notes == [f"Note: {path}: the stray cell 'x' beside the table was skipped."]


def test_cells_scattered_all_over_a_sheet_are_refused(tmp_path):
    with pytest.raises(InputError, match="empty cells among scattered"):
        read(xlsx(tmp_path / "a.xlsx", {(n, n): "x" for n in range(4000)}))


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("1;Rain;20\nTotal;;20", "totals"),
        ("1;Rain;20\n;Summe:;1.020,5", "totals"),
        (";;(words)\n1;Rain;20", "units"),
        ("-;-;%\n1;Rain;20", "units"),
    ],
)
def test_totals_and_units_are_no_articles(tmp_path, rows, skipped):
    (path := tmp_path / "a.csv").write_text(f"id;title;length\n{rows}\n")
    articles, [note] = read(path)
    assert [a.title for a in articles] == ["Rain"]
    assert f"the row of {skipped}" in note


@pytest.mark.parametrize(
    "table",
    ["title\nTotal", "id,title\n1,Total", "title,date\nTotal,5.3.2024", "title,desk\n,Sport"],
)
def test_rows_that_only_resemble_them_stay(tmp_path, table):
    (path := tmp_path / "a.csv").write_text(table)
    assert [len(found) for found in read(path)] == [1, 0]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Date;Time", "2024-03-25;21:20", "21:20Z"),
        ("Time;Date", "9:20 PM;03/25/2024", "21:20Z"),
        ("Datum;Uhrzeit", "25.03.2024;9.20 Uhr", "09:20Z"),
        ("Date;Heure", "25 mars 2024;9h20", "09:20Z"),
        ("Date;Time (UTC)", "2024-03-25;9 AM", "09:00Z"),
        ("date;publish_time", "2024-03-25;09:20:05+01:00", "09:20:05+01:00"),
        ("Date;Time", "2024-03-25T07:00;09:20", "07:00Z"),
        ("Date;Time", "2024-03-25;", None),
        ("Date;Time", "2024-03-25;4 min", None),
        ("Date;Time", "2024-03-25;45:10", None),
    ],
)
def test_a_time_in_a_column_of_its_own(tmp_path, header, cells, expected):
    (path := tmp_path / "a.csv").write_text(f"title;{header}\nRain;{cells}\n")
    [article], _ = read(path)
    moment = datetime.fromisoformat(f"2024-03-25T{expected}") if expected else date(2024, 3, 25)
    assert article.published_as_given == moment


def test_a_time_cell_beside_a_date_that_a_later_row_settles(tmp_path):
    rows = [["title", "date", "time"], ["Rain", "01/03/2024", time(9, 20)], ["Snow", "25/03/2024"]]
    cells = {(r, c): value for r, row in enumerate(rows) for c, value in enumerate(row)}
    articles, _ = read(xlsx(tmp_path / "a.xlsx", cells))
    assert [str(a.published_as_given) for a in articles] == [
        "2024-03-01 09:20:00+00:00",
        "2024-03-25",
    ]


def test_dates_among_times_come_back_from_parquet_as_dates(tmp_path):
    moments = [date(2024, 3, 5), datetime.fromisoformat("2024-03-06T09:20Z")]
    write_rows(
        [{"title": "Rain", "published": when} for when in moments],
        tmp_path / "a.parquet",
        ["title", "published"],
    )
    assert [a.published_as_given for a in read(tmp_path / "a.parquet")[0]] == moments


def test_a_report_in_a_folder_is_no_article(tmp_path):
    (tmp_path / "a.csv").write_text("title\nRain")
    (tmp_path / "old.html").write_text('<html><body class="report"><p>1 story</p></body></html>')
    assert [a.title for a in read(tmp_path)[0]] == ["Rain"]


def test_an_empty_row_below_the_header_hides_no_pairs(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "pair_id,link1,link2\n\n1_2,http://a.test/1,http://a.test/2"
    )
    assert [a.id for a in read_articles([path], ReadOptions(offline=True))] == ["1", "2"]
