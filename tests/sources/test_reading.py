import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.identity import index_by_id
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.reading import read_articles

TITLE = "Fähre läuft vor Büsum auf Grund"
BODY = 'Die Fähre, 40 Meter lang; lief am Morgen "plötzlich" auf Grund.\nNiemand wurde verletzt.'
URL = "http://127.0.0.1:9/faehre"
DAY = datetime(2024, 3, 25, tzinfo=UTC)
TABLE = [
    ["id", "title", "text", "date", "desk"],
    ["007", TITLE, BODY, "2024-03-25", "Küste"],
    ["8", "Straße nach Sturm gesperrt", "", "", "Süd"],
]
ARTICLES = [
    Article("007", TITLE, text=BODY, published=DAY, extra={"desk": "Küste"}, date_only=True),
    Article("8", "Straße nach Sturm gesperrt", extra={"desk": "Süd"}),
]
ROWS = [dict(zip(TABLE[0], cells, strict=True)) for cells in TABLE[1:]]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
PAGE = f"""<html><head><title>{TITLE}</title><meta charset="utf-8"></head><body><article>
<h1>{TITLE}</h1><p>Eine Fähre ist am Montagmorgen vor Büsum auf eine Sandbank gelaufen. An Bord
waren 63 Menschen, die von Seenotrettern an Land gebracht wurden. Verletzt wurde niemand.</p>
<p>Ein Schlepper soll das Schiff mit dem nächsten Hochwasser befreien. Die Reederei will danach den
Rumpf untersuchen lassen und setzt bis zum Wochenende ein Ersatzschiff ein.</p></article></body>
</html>"""


def delimited(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, counts=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_articles([path], ReadOptions(**options), counts or ReadCounts()))

    return read


SAVED_FORMS = {
    "plain.csv": delimited(),
    "semicolons.csv": delimited(delimiter=";"),
    "sep-line.csv": "sep=|\n" + delimited(delimiter="|"),
    "tabs.tsv": delimited(delimiter="\t"),
    "old-mac.csv": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "windows.CSV": delimited().encode("cp1252"),
    "bom.csv": delimited().encode("utf-8-sig"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "titled.csv": "Export, March\nSource:,Archive\n\n" + delimited(delimiter=",") + ",,,,\n\n",
    "trailing.csv": delimited([[*cells, ""] for cells in TABLE]),
    "joined.csv": delimited(TABLE[:2]) + "\ufeff" + delimited([TABLE[0], TABLE[2]]),
    "german.csv": delimited([["ID", "Überschrift ", "Inhalt", "DATUM", "desk"], *TABLE[1:]]),
    "words.csv": delimited(
        [["Article ID", "Headline", "Full text", "Date (UTC)", "desk"], *TABLE[1:]]
    ),
    "russian.csv": delimited([["id", "Заголовок", "Текст", "Дата", "desk"], *TABLE[1:]]),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "no-extension": delimited(),
    "lines.jsonl": JSONL,
    "lines.json": JSONL,
    "lines.txt": JSONL,
    "powershell.jsonl": JSONL.encode("utf-16"),
    "packed.jsonl": gzip.compress(JSONL.encode()),
    "array.json": json.dumps(ROWS, indent=2),
    "array.jsonl": json.dumps(ROWS),
    "printed.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "reply.json": json.dumps({"status": "ok", "articles": ROWS}),
    "replies.jsonl": "\n".join(json.dumps({"data": {"results": [row]}}) for row in ROWS),
    "by-column.json": json.dumps({k: {"0": ROWS[0][k], "1": ROWS[1][k]} for k in TABLE[0]}),
    "lists.json": json.dumps({name: [row[name] for row in ROWS] for name in TABLE[0]}),
    "split.json": json.dumps({"columns": TABLE[0], "index": [0, 1], "data": TABLE[1:]}),
    "by-id.json": json.dumps({r["id"]: {k: r[k] for k in TABLE[0][1:]} for r in ROWS}),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_is_saved(read, name):
    assert read(name, SAVED_FORMS[name]) == ARTICLES


def test_workbook_with_a_notes_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "news.xlsx") as workbook:
        workbook.add_worksheet("Notes").write_row(0, 0, ["Source", "The archive"])
        sheet = workbook.add_worksheet("March")
        sheet.write(1, 1, "Coast news")
        sheet.write_row(3, 1, ["ID", "Headline", "Date"])
        sheet.write_row(4, 1, [7, TITLE])
        sheet.write(4, 3, datetime(2024, 3, 25), workbook.add_format({"num_format": "d/m/yy"}))
    counts = ReadCounts()
    [article] = read_articles([tmp_path / "news.xlsx"], counts=counts)
    assert article == Article(7, TITLE, published=DAY, date_only=True)
    assert article.origin.endswith("sheet 'March', row 5")
    assert "'Notes'" in counts.notices["sheet"].first
    with pytest.raises(InputError, match="no sheet 'May', only 'Notes', 'March'"):
        list(read_articles([tmp_path / "news.xlsx"], ReadOptions(sheet="May")))


def test_a_hidden_sheet_is_skipped_with_a_note(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "news.xlsx") as workbook:
        for name in ("Rain", "Snow"):
            (sheet := workbook.add_worksheet(name)).write_column(0, 0, ["title", name])
        sheet.hide()
    counts = ReadCounts()
    assert [a.title for a in read_articles([tmp_path / "news.xlsx"], counts=counts)] == ["Rain"]
    assert "'Snow' is hidden" in counts.notices["sheet"].first


EXPORTS = {
    "gdelt": {
        "articles": [{"url": URL, "title": TITLE, "seendate": "20240325T000000Z"}
        | {"domain": "bote.example", "language": "German"}]
    },
    "newsapi": {
        "articles": [{"source": {"id": None, "name": "bote.example"}, "title": TITLE, "url": URL}
        | {"publishedAt": "2024-03-25T00:00:00Z", "content": BODY}]
    },
    "event registry": {
        "articles": {"results": [{"uri": "81", "url": URL, "title": TITLE, "body": BODY}
        | {"lang": "deu", "date": "2024-03-27", "dateTime": "2024-03-27T00:00:00Z"}
        | {"dateTimePub": "2024-03-25T00:00:00Z", "source": {"title": "bote.example"}}]}
    },
    "newscatcher v2": {
        "articles": [{"_id": "81", "title": TITLE, "summary": BODY, "excerpt": "Kurz", "link": URL}
        | {"published_date": "2024-03-25 00:00:00", "clean_url": "bote.example"}]
    },
    "news-please": {"title": TITLE, "maintext": BODY, "text": None, "url": URL}
    | {"date_download": "2024-04-01", "date_publish": "2024-03-25"}
    | {"source_domain": "bote.example"},
    "trafilatura": {"title": TITLE, "text": BODY, "comments": "Schlimm!", "id": None}
    | {"date": "2024-03-25", "hostname": "bote.example", "source": URL},
    "cc-news": {"title": TITLE, "plain_text": BODY, "description": "", "url": URL}
    | {"published_date": "2024-03-25", "domain": "bote.example"},
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_load_with_no_options(read, name):
    [article] = read("export.json", json.dumps(EXPORTS[name]))
    assert (article.title, article.url, article.published) == (TITLE, URL, DAY)
    assert article.source == "bote.example"
    assert article.text == ("" if name == "gdelt" else BODY)
    assert article.lang == ("de" if name in ("gdelt", "event registry") else None)
    assert (article.id == "81") == (name in ("event registry", "newscatcher v2"))


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", "{}"), ("a.json", "[]"), ("a.csv", "id,title")]
)
def test_no_articles(read, name, content):
    assert read(name, content) == []


def test_a_legacy_encoding_that_shows_late(read):
    content = "title\n" + "Plain English headline\n" * 15_000 + f"{TITLE}\n"
    assert read("late.csv", content.encode("cp1252"))[-1].title == TITLE


@pytest.mark.parametrize("title", ["Grève à Paris", "Holm’s £5 plan"])
def test_a_tiny_legacy_file_is_read_as_western_with_a_note(read, title):
    counts = ReadCounts()
    assert read("a.csv", f"id;title\n1;{title}\n".encode("cp1252"), counts)[0].title == title
    assert "read as cp1252, which is a guess" in counts.notices["encoding"].first


def test_a_stray_byte_does_not_garble_a_short_file(read):
    with pytest.raises(InputError, match="line 3 is not valid utf-8"):
        read("a.csv", "title\nIt’s here\n".encode() + b"No\xa0more\n")


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_lone_quote_does_not_swallow_rows(read, separator):
    rows = [["id", "title", "text"], ["1", '"Rain', "a"], ["2", "Sun", "b"], ["3", "Snow", '12"']]
    counts = ReadCounts(lenient=True)
    content = "".join(separator.join(row) + "\n" for row in rows)
    with pytest.raises(InputError, match="row 2 opens a quote that runs to row 4"):
        read("a.csv", content)
    articles = read("a.csv", content, counts)
    assert [[a.id, a.title, a.text] for a in articles] == rows[2:]
    assert articles[-1].origin.endswith("row 4")
    assert [bad.origin[-5:] for bad in counts.bad_rows] == ["row 2"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_valid_text_that_holds_rows_is_read_as_written_and_named(read, separator):
    text = "League table\n1,Arsenal,40 points\n2,Chelsea,38 points".replace(",", separator)
    rows = [["id", "title", "text"], ["7", "Arsenal lead", text], ["8", "Rain", "It fell"]]
    counts = ReadCounts()
    articles = read("a.csv", delimited(rows, delimiter=separator), counts)
    assert [[a.id, a.title, a.text] for a in articles] == rows[1:]
    assert list(counts.notices) == ["quotes"]
    assert "row 2 opens a quote that runs to row 4" in counts.notices["quotes"].first


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=[*HealthCheck])
@given(
    data=st.data(),
    header=st.permutations(["id", "title", "text", "desk"]),
    width=st.integers(2, 4),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_table_that_a_csv_writer_wrote_reads_back(
    read, data, header, width, separator, quoting, line_end
):
    header = header[:width] if "title" in header[:width] else ["title", *header[: width - 1]]
    piece = st.sampled_from(["1", "23", "2024-03-01", "Rain", '"Sun', '12"', '""', " a", "", URL])
    row_like = st.lists(piece, min_size=width, max_size=width).map(separator.join)
    header_like = st.sampled_from(",;\t|").map(lambda gap: gap.join(["x", *TABLE[0], "url", "y"]))
    lines = st.lists(row_like | piece | header_like, min_size=1, max_size=4)
    cell = lines.map(lambda lines: line_end.join(lines).strip() or "Fog")
    rows = data.draw(st.lists(st.lists(cell, min_size=width, max_size=width), max_size=4))
    dialect = {"delimiter": separator, "quoting": quoting, "lineterminator": line_end}
    articles = read("a.csv", delimited([header, *rows], **dialect).encode())
    assert [[a.extra.get(name) or getattr(a, name) for name in header] for a in articles] == rows


@pytest.mark.parametrize(
    "content",
    [
        'id,title\n1,"Rain\n2,100 flee\n3,Sun\n4,Snow 12"\n',
        'id\ttitle\n1\t"Rain\n2\tSnow 12"\n',
        'title,date,views\n"Rain,2024-03-01,120\nSnow 12",2024-03-02,350\n',
        'id, title, desk\n1, "Rain, a\n2, Sun, b\n3, Snow 12", c\n',
        'id,desk,title\n1,"a, b","Rain\n2,c,Sun\n\n3,d,Snow 12"\n',
        'id,title,desk\n1,"Rain,a\n2,Sun,""\n3,Snow 12","c, d"\n',
        'title\n"Rain\nSnow 12"\n',
        'id,title,desk\n1,"Rain,a\n2,Sun\n3,Fog,b\n4,Snow 12",c\n',
        'id,title\n1,"Rain\n2,Sun, then fog\n3,Hail\n4,Snow 12"\n',
    ],
)
def test_valid_csv_that_may_hold_swallowed_rows_is_named(read, content):
    counts = ReadCounts()
    assert len(read("a.csv", content, counts)) == 1
    assert "row 2 opens a quote" in counts.notices["quotes"].first


def test_a_lone_column_of_bodies_has_paragraphs(read):
    counts = ReadCounts()
    assert [a.text for a in read("a.csv", 'text\n"Rain\nSun\nSnow"\n', counts)] == [
        "Rain\nSun\nSnow"
    ]
    assert not counts.notices


def test_lines_that_may_be_rows_or_one_text_are_noted(read):
    counts = ReadCounts()
    [article] = read("a.csv", 'title,desk\n"Rain,north\nSnow 12",south\n', counts)
    assert article.title == "Rain,north\nSnow 12"
    assert "row 2 opens a quote that runs to row 3" in counts.notices["quotes"].first


@pytest.mark.parametrize(
    "text", ["Floods\n5,000 fled", "Floods\n2024, a wet year", "Pegel\n2,5 m\n3,4 m"]
)
def test_a_text_with_a_comma_on_each_line_stays_one_text(read, text):
    counts = ReadCounts()
    assert [a.text for a in read("a.csv", f'id,text\n1,"{text}"\n', counts)] == [text]
    assert not counts.notices


def test_a_row_cut_short_is_noted_and_a_sep_line_is_not(read):
    counts = ReadCounts()
    read("a.csv", "sep=;\nid;text;desk\n1;Rain fell\nall day;North\n", counts)
    assert list(counts.notices) == ["short"]
    assert "row 3 has only 2 of the header's 3 cells" in counts.notices["short"].first


def test_without_counts_a_note_is_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text("title,date\nRain,soon\nSnow,later\n")
    with pytest.warns(UserWarning, match=r"row 2: 'soon' .* \(1 more like it"):
        list(read_articles([tmp_path / "a.csv"]))


def test_a_value_is_not_taken_for_the_header(read):
    content = "Kiji,Shurui,Men\nRain,Photo,1\nSnow,Text,2\nSun,Photo,3\n"
    with pytest.raises(InputError, match="Kiji"):
        read("a.csv", content)
    assert len(read("a.csv", content, columns={"title": "Kiji"})) == 3


def test_the_encoding_option(read):
    content = "title\nМост закрыт\n".encode("koi8-r")
    assert read("a.csv", content, encoding="koi8-r")[0].title == "Мост закрыт"
    with pytest.raises(InputError, match=r"a\.csv, line 2 is not valid utf-8.*--encoding"):
        read("a.csv", content, encoding="utf8")
    with pytest.raises(InputError, match="not a known text encoding"):
        read("a.csv", content, encoding="hex")


def test_unquoted_files_keep_their_quotes_and_commas(read):
    titles = ['"We won" says the coach', '"Never again, says mayor', "Rain, then sun"]
    content = "id\ttitle\n" + "".join(f"{n}\t{title}\n" for n, title in enumerate(titles))
    assert [a.title for a in read("a.tsv", content)] == titles
    assert [a.title for a in read("a.csv", "Headline\nRain, then sun\n")] == ["Rain, then sun"]


def test_export_details_are_not_the_header(read):
    [article] = read("a.csv", "Source,Archive\nDate,2024-01-01\nHeadline,Notes\nRain,x\n")
    assert (article.title, article.extra) == ("Rain", {"Notes": "x"})


def test_empty_rows_are_counted_and_rows_with_an_id_stay(read):
    counts = ReadCounts()
    articles = read("a.csv", "id,title\n1,Rain\n,\n\n2,\n", counts)
    assert [(a.id, a.title) for a in articles] == [("1", "Rain"), ("2", "")]
    assert (counts.rows, counts.empty_rows) == (2, 2)


def test_unknown_columns_are_listed_and_can_be_mapped(read):
    content = "nr,kiji,title_en\n1,Regen,Rain\n"
    with pytest.raises(InputError, match=r"'nr', 'kiji', 'title_en'.*--column"):
        read("a.csv", content)
    assert read("a.csv", content, columns={"title": "Kiji", "id": "nr"}) == [
        Article("1", "Regen", extra={"title_en": "Rain"})
    ]
    with pytest.raises(InputError, match="no column 'kijji'"):
        read("a.csv", content, columns={"title": "kijji"})
    [article] = read("a.csv", "title,date\nRain,soon\n", columns={"published": ""})
    assert article.extra == {"date": "soon"}


def test_an_unrecognised_body_is_pointed_out(read):
    counts = ReadCounts()
    read("a.csv", "title,honbun\nRain," + "It rains. " * 80, counts)
    assert "--column text='honbun'" in counts.notices["body"].first


def test_ids_and_other_fields_are_kept_as_given(read):
    rows = [{"id": id_, "title": "Rain", "story": {"n": [1]}} for id_ in (0, "007", 2**70, "NA")]
    articles = read("a.json", json.dumps(rows))
    assert [(a.id, a.extra) for a in articles] == [(r["id"], {"story": {"n": [1]}}) for r in rows]


def test_look_alike_columns_stay_the_users(read):
    [article] = read("a.csv", "story_id,Title (English),Title,data\n5,Rain,Regen,raw\n")
    assert article.title == "Regen"
    assert article.extra == {"story_id": "5", "Title (English)": "Rain", "data": "raw"}


def test_stable_ids_ignore_tracking(read):
    urls = [f"{URL}?p=1&q", f"{URL}/?q&utm_source=x&p=1&fbclid=y#top", f"{URL}?p=2", "", ""]
    ids = [a.id for a in read("a.json", json.dumps([{"title": "Rain", "url": u} for u in urls]))]
    assert ids[0] == ids[1]
    assert ids[3] == ids[4]
    assert len(set(ids)) == 3


def test_an_id_from_content_ignores_how_the_text_was_saved(read):
    first, second = read("a.csv", "title\nFähre sinkt\nFa\u0308hre\u00a0sinkt\n")
    assert first.id == second.id


def test_repeated_ids_keep_every_row(read):
    counts = ReadCounts()
    same = read("a.csv", "id,title\n1,Rain\n1,Rain\n", counts)
    assert len(same) == 2
    assert not counts.notices
    assert list(index_by_id(same)) == ["1"]

    different = read("a.csv", "id,title\n1,Rain\n1,Snow\n", counts)
    assert [a.title for a in different] == ["Rain", "Snow"]
    assert "a.csv, row 3: the id '1'" in counts.notices["id"].first
    with pytest.raises(InputError, match=r"row 3.*row 2"):
        index_by_id(different)


BAD_FILES = [
    ("a.csv", f"title\n{TITLE}\n{TITLE}\n".encode() + b"Cut \xc3\n", "line 4 is not valid utf-8"),
    ("a.jsonl", '{"title": "Rain"}\n{"title": "Sn\n', r"a\.jsonl, line 2 is not valid JSON"),
    ("a.jsonl", '{"title": "Rain"\n{"title": "Snow"}\n', r"a\.jsonl, line 1 is not valid JSON"),
    ("a.jsonl", '{"title": "Rain"}\n42\n', "line 2 holds 42"),
    ("a.json", '[{"title": "Rain"},\n{"title": }]', "line 2 is not valid JSON"),
    ("a.json", '[{"title": "Rain"},\n', "ends before"),
    ("a.json", '{"status": "error", "message": "Bad key"}', "'status', 'message'"),
    ("a.json", '{"title": "Rain", "x": ' + "[" * 200 + "]" * 200 + "}", "nested deeper"),
    ("a.json", "[" * 100_000, "nested deeper"),
    ("a.csv", "id,title\n1,Rain, then sun\n", "row 2 has 3 cells"),
    ("a.csv", 'id,title\n1,"Rain\n2,Snow\n', "row 2 has a quote"),
    ("a.csv", "<!DOCTYPE html><html>Sign in</html>", "web page"),
    ("a.csv.gz", gzip.compress(delimited().encode())[:-20], "incomplete gzip"),
    ("a.xlsx", "id,title", "cannot be read as a workbook"),
    ("a.parquet", "id,title", "cannot be read as Parquet"),
    ("a.pdf", "%PDF-1.7", "is a PDF"),
    ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor"),
    ("a.txt", f"{URL}\n{URL}\nsee also\n", "line 3: 'see also' is not a URL"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD_FILES, ids=lambda v: str(v)[:20])
def test_bad_files_get_a_sentence(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_missing_input_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: there is no such file"):
        next(read_articles([tmp_path, tmp_path / "gone.csv"]))


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl"])
def test_a_ten_megabyte_text_is_read_and_a_longer_one_refused(read, monkeypatch, name):
    text = "word " * 2_000_000 + "end"
    content = {"a.txt": text, "a.csv": f"id,text\n1,{text}"}.get(name) or json.dumps({"text": text})
    assert read(name, content)[0].text == text
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 1000)
    with pytest.raises(InputError, match="limit for one article"):
        read(name, content)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_the_limit_on_one_record(read, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        read(name, json.dumps({"text": "word " * 100_000}))


def test_the_limit_on_unpacking(read, monkeypatch):
    monkeypatch.setattr(limits, "GZIP_RATIO_GRACE_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read("a.jsonl.gz", gzip.compress(b" " * 20_000_000))


def test_a_long_array_is_streamed(tmp_path):
    rows = [{"id": number, "title": f"Headline {number}"} for number in range(20_000)]
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=1)[:-1] + "oops")
    articles = read_articles([tmp_path / "a.json"])
    assert [next(articles).id for _ in rows] == list(range(20_000))
    with pytest.raises(InputError, match="line 80002"):
        next(articles)


def test_a_folder(tmp_path):
    (tmp_path / "b").mkdir()
    for name, content in {
        "b/2.txt": "Snow, then rain.",
        "a.jsonl": JSONL,
        "c.html": PAGE,
        "photo.jpg": "",
        ".hidden.csv": "title\nHidden",
    }.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    counts = ReadCounts()
    *table, text, page = read_articles([tmp_path], counts=counts)
    assert table == ARTICLES
    assert (text.text, text.extra) == ("Snow, then rain.", {"file": str(tmp_path / "b/2.txt")})
    assert "Sandbank" in page.text
    assert page.id
    assert "photo.jpg" in counts.notices["file"].first


def test_a_semeval_folder(tmp_path):
    (tmp_path / "00").mkdir()
    for id_, text in {"1100": "Aus dem Datensatz.", "1200": "", "1300": None}.items():
        (tmp_path / f"00/{id_}.html").write_text(PAGE, encoding="utf-8")
        if text is not None:
            (tmp_path / f"00/{id_}.json").write_text(json.dumps({"url": URL, "text": text}))
    articles = list(read_articles([tmp_path]))
    assert [a.id for a in articles] == ["1100", "1200", "1300"]
    assert ["Sandbank" in a.text for a in articles] == [False, True, True]


def test_standard_input_loads_nothing_heavy():
    script = """
import sys
from samestory.sources.reading import read_articles
print(*[article.id for article in read_articles(["-"])])
print({"pandas", "pyarrow", "httpx2", "lxml", "chardet", "dateparser"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], input=delimited().encode(), capture_output=True, check=True
    )
    assert result.stdout.decode().splitlines() == ["007 8", "set()"]


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.sampled_from(["plain.csv", "tabs.tsv", "lines.jsonl", "array.json", "by-column.json"]),
    st.integers(0, 300),
    st.integers(0, 30),
    st.text('"\t\n\r,;:[]{}\\0aé\0', max_size=5),
)
def test_a_damaged_file_is_read_or_refused_in_words(read, name, start, length, insert):
    content = SAVED_FORMS[name]
    try:
        articles = read(name, content[:start] + insert + content[start + length :])
    except InputError as error:
        assert name in str(error)
    else:
        assert all(article.id != "" and name in article.origin for article in articles)


def test_an_empty_semeval_record_is_not_downloaded_unasked(tmp_path):
    (tmp_path / "00").mkdir()
    (tmp_path / "00/1100.html").write_text("<html><body></body></html>")
    (tmp_path / "00/1100.json").write_text(json.dumps({"url": URL, "title": "", "text": ""}))
    [article] = read_articles([tmp_path], ReadOptions(offline=True))
    assert "--fetch" in article.problem


def test_a_spreadsheet_error_is_no_headline(tmp_path):
    (tmp_path / "a.csv").write_text("id,title\n1,#REF!\n2,#VALUE!\n3,#MeToo\n")
    assert [a.title for a in read_articles([tmp_path / "a.csv"])] == ["", "", "#MeToo"]


def test_newscatchers_clustered_reply(read):
    clusters = [{"cluster_id": str(n), "articles": [row]} for n, row in enumerate(ROWS)]
    articles = read("a.json", json.dumps({"status": "ok", "clusters": clusters}))
    assert [(a.id, a.extra["cluster_id"]) for a in articles] == [("007", "0"), ("8", "1")]


def test_a_wayback_address_gives_the_outlet(read):
    copy = "https://web.archive.org/web/20200205140300id_/https://www.bote.example/a?p=1"
    [article] = read("a.json", json.dumps({"url": copy, "title": TITLE}))
    assert (article.url, article.source) == ("https://www.bote.example/a?p=1", "bote.example")
    assert article.extra == {"archive_url": copy}


def test_a_stray_byte_does_not_garble_what_comes_much_later(read):
    content = b"title\nNo\xa0more\n" + b"Plain English headline\n" * 30_000 + TITLE.encode()
    assert read("a.csv", content, ReadCounts(lenient=True))[-1].title == TITLE


def test_a_very_wide_table(read):
    names = [f"c{number}" for number in range(50_000)]
    [article] = read("a.csv", delimited([["title", *names], [TITLE, *names]]))
    assert (article.title, len(article.extra)) == (TITLE, 50_000)


def test_read_leniently_a_stray_byte_costs_one_letter(read):
    counts = ReadCounts(lenient=True)
    articles = read("a.csv", f"title\n{TITLE}\n".encode() + b"No\xa0more\n", counts)
    assert [a.title for a in articles] == [TITLE, "No\ufffdmore"]
    assert "line 3" in counts.notices["stray"].first


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_json_feed_is_read_as_a_feed(read, sort_keys):
    items = [{"id": "1", "title": TITLE, "content_text": "It rains. " * 900}]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Bote", "items": items}
    assert read("a.json", json.dumps(feed, sort_keys=sort_keys))[0].text.startswith("It rains.")
