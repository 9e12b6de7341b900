import io
import zipfile
from datetime import date, datetime

import docx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.options import ReadCounts
from samestory.sources.reading import read_articles

TITLES = ["Deich bei Büsum hält der Sturmflut stand", "Grève des pêcheurs : le port reste fermé"]
BODY = [
    "BERLIN: Das Wasser stieg über Nacht um drei Meter.",
    "Subject: nichts Neues, hieß es.",
    "IN THE END blieb alles trocken.",
]
TEXT = "\n".join(BODY)

# A record as its paragraphs, with a place for the headline and the body.
RECORDS = {
    "nexis en": "{n} of 2 DOCUMENTS|Küstenbote|March 5, 2024 Tuesday|Late Edition|{title}"
    "|BYLINE: Ann Holm|LENGTH: 30 words|{body}|LOAD-DATE: March 9, 2024|Copyright 2024 Verlag",
    "nexis labelled": "{n} of 2 DOCUMENTS|Copyright 2024 Verlag|Küstenbote|March 5, 2024, Tuesday"
    "|LENGTH: 30 words|HEADLINE: {title}|BYLINE: Ann Holm|BODY:|{body}|LOAD-DATE: March 9, 2024",
    "nexis de": "Dokument {n} von 2|Küstenbote|Dienstag 5. März 2024|{title}|AUTOR: Ann Holm"
    "|RUBRIK: NORD; S. 4|LÄNGE: 30 Wörter|{body}|GRAFIK: Der Deich|Foto: Holm|UPDATE: 9. März 2024"
    "|SPRACHE: GERMAN; DEUTSCH|Copyright 2024 Verlag|Alle Rechte vorbehalten",
    "nexis fr": "Document {n} de 2|Küstenbote|Mardi 5 Mars 2024|{title}|AUTEUR: Ann Holm"
    "|LONGUEUR: 30 mots|{body}|DATE-CHARGEMENT: 9 mars 2024|LANGUE: FRENCH; FRANÇAIS",
    "nexis uni en": "{title}|Küstenbote|March 5, 2024 Tuesday|Final Edition|Copyright 2024 Verlag"
    "|Length:\xa030 words|Byline:\xa0Ann Holm|Body|{body}|Graphic|The dyke.|Classification"
    "|Language:\xa0ENGLISH|Load-Date:\xa0March 9, 2024|End of Document",
    "nexis uni de": "{title}|Küstenbote|5. März 2024|Länge: 30 Wörter|Autor: Ann Holm|Body|{body}"
    "|Load-Date: March 9, 2024|Ende des Dokuments",
    "nexis uni fr": "{title}|Küstenbote|mardi 5 mars 2024|Longueur : 30 mots|Auteur : Ann Holm"
    "|Corps|{body}|Fin du document",
    "factiva en": "World|{title}|By Ann Holm|1,030 words|5 March 2024|Küstenbote|KBOTE|4|English"
    "|(c) 2024 Verlag|{body}|Document KBOTE00020240305ek350000{n}",
    "factiva de": "{title}|Ann Holm|30 Wörter|5 März 2024|Küstenbote|KBOTE|Deutsch"
    "|Verlag. Alle Rechte vorbehalten.|{body}|Dokument KBOTE00020240305ek350000{n}",
    "factiva tagged": "SE|Nord|HD|{title}|BY|Ann Holm|WC|30 mots|PD|5 mars 2024|SN|Küstenbote|LA"
    "|Français|LP|{body}|NS|gcat : Actualités|AN|Document KBOTE00020240305ek350000{n}",
    "proquest en": "_"
    * 40
    + "|Document {n} of 2|{title}|Author: Ann Holm|Abstract: None available."
    "|Links: Find it|Full text: {body}|Location: Büsum|Title: {title}"
    "|Publication title: Küstenbote; Husum|Pages: 4|Publication date: Mar 5, 2024"
    "|ProQuest document ID: 10{n}|Database: News",
    "proquest de": "_" * 40 + "|{title}|Autor: Ann Holm|Volltext: {body}|Titel: {title}"
    "|Titel der Publikation: Küstenbote; Husum|Publikationsdatum: Mar 5, 2024"
    "|ProQuest-Dokument-ID: 10{n}",
    "proquest fr": "_" * 40 + "|{title}|Auteur: Ann Holm|Texte intégral: {body}|Titre: {title}"
    "|Publication: Küstenbote; Husum|Date de publication: Mar 5, 2024"
    "|ID de document ProQuest: 10{n}",
    "europresse": "Küstenbote, no. 12|Nord, mardi 5 mars 2024, p. 4|{title}|Ann Holm|{body}"
    "|© 2024 Verlag. Tous droits réservés.|Numéro de document : news·20240305·KB·{n}",
}


def paragraphs(layout, body=BODY):
    records = (
        RECORDS[layout].format(n=n, title=title, body="|".join(body))
        for n, title in enumerate(TITLES, 1)
    )
    return "|".join(records).split("|")


def as_docx(parts):
    document, content = docx.Document(), io.BytesIO()
    for part in parts:
        document.add_paragraph(part)
    document.save(content)
    return content.getvalue()


def as_rtf(parts):
    text = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in "\\par\n".join(parts))
    return ("{\\rtf1\\ansi{\\header Page 1}" + text + "\\par}").encode()


CARRIERS = {
    "a.TXT": lambda parts: "\r\n\r\n".join(parts).encode("utf-8-sig"),
    "a.docx": as_docx,
    "a.doc": as_rtf,
    "a.html": lambda parts: f"<html><body><p>{'</p><p>'.join(parts)}</p></body></html>".encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, counts=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_articles([tmp_path / name], counts=counts or ReadCounts()))

    return read


@pytest.mark.parametrize("name", CARRIERS)
@pytest.mark.parametrize("layout", RECORDS)
def test_every_layout_in_every_kind_of_document(read, layout, name):
    articles = read(name, CARRIERS[name](paragraphs(layout)))
    assert [(a.title, a.text, a.source, a.published_as_given) for a in articles] == [
        (title, TEXT, "Küstenbote", date(2024, 3, 5)) for title in TITLES
    ]
    assert articles[1].extra["byline"].endswith("Ann Holm")
    assert articles[1].origin.endswith("article 2")


@pytest.mark.parametrize("body", [[], BODY[:1]])
@pytest.mark.parametrize("layout", RECORDS)
def test_a_brief_or_a_missing_body_takes_no_field(read, layout, body):
    articles = read("a.txt", "\n\n".join(paragraphs(layout, body)))
    assert [(a.title, a.text) for a in articles] == [(title, "".join(body)) for title in TITLES]


@pytest.mark.parametrize("zone", ["EST", "GMT-5", "UTC -0500"])
def test_wrapped_lines_are_joined_and_a_time_keeps_its_zone(read, zone):
    [article] = read(
        "a.txt",
        f"Terms: dyke\n\n  1 of 1 DOCUMENT\n\n  Wire\n\n  March 5, 2024 Tuesday 9:20 PM {zone}\n\n"
        "The dyke\nholds\n\nLENGTH: 9 words\n\nWater rose\novernight.\n\nIt fell.\n",
    )
    assert (article.title, article.text) == ("The dyke holds", "Water rose overnight.\nIt fell.")
    assert article.published == datetime.fromisoformat("2024-03-05T21:20-05:00")


def test_a_cover_page_and_a_linked_headline(read):
    cover = ["Job Number: 1", f"1. {TITLES[0]}", "Client/Matter: -None-", "News", "-None-"]
    first, *rest = paragraphs("nexis uni en")
    link = '{\\field{\\*\\fldinst{HYPERLINK "https://a.example"}}{\\fldrslt ' + first + "}}"
    assert [a.title for a in read("a.rtf", as_rtf([*cover, link, *rest]))] == TITLES


def test_bold_type_tells_a_factiva_headline_from_its_section(read):
    parts = paragraphs("factiva en")
    parts[:2] = ["News from the north coast", "{\\b Dyke holds}"]
    first = read("a.rtf", as_rtf(parts))[0]
    assert (first.title, first.extra["section"]) == ("Dyke holds", parts[0])


@pytest.mark.parametrize("joint", ["</span><br>", "</span>", "<br>1er mars 2024</span>"])
def test_europresse_by_its_classes(read, joint):
    record = """<article><header><span class="DocPublicationName">Le Phare (site web)</span><br>
    <span class="DocHeader">vendredi 1er mars 2024 - 15:32 UTC +0100 412 mots</span><p>PORTS</p>
    <p class="sm-margin titreArticleVisu">Grève</p><p class="docAuthors">Ann Holm</p></header>
    <section><p>Le port</p><p>Il reste <mark>fermé</mark>.</p></section><aside><p>Photo.</p></aside>
    <footer><span>news·20240301·PH·7</span><div>Certificat émis le 2 mai</div></footer></article>"""
    record = record.replace("</span><br>", joint)
    first, second = read("a.html", f"<html><body>{record * 2}</body></html>")
    assert first == second
    assert (first.id, first.title) == ("news·20240301·PH·7", "Grève")
    assert (first.source, first.text) == ("Le Phare (site web)", "Le port\nIl reste fermé.")
    assert first.published.isoformat() == "2024-03-01T15:32:00+01:00"


def test_ris_as_proquest_and_endnote_write_it(read):
    first, second = read(
        "a.txt",
        "TY  - NEWS\nT1  - Rain\nJF  - Wire\nY1  - 2024/03/05/Mar 5, 2024\nAU  - Holm\nAU  - Berg\n"
        "AB  - It fell\nall day.\nUR  - https://a.example/x;y\nER  - \n\n"
        "TY  - NEWS\nTI - Snow\nT2\xa0 – Wire\nPY  - 2024\nDA  - March 5\n",
    )
    assert (first.description, first.url) == ("It fell all day.", "https://a.example/x;y")
    assert first.extra["byline"] == "Holm; Berg"
    assert {(a.source, a.published_as_given) for a in (first, second)} == {
        ("Wire", date(2024, 3, 5))
    }


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zip_as_the_services_deliver_it(read, tmp_path):
    members = [
        ("../Files.DOCX", as_docx(paragraphs("nexis uni en"))),
        ("Files_doclist.docx", as_docx(["Job Number: 1", "1. Rain", "Client/Matter: -None-"])),
        ("__MACOSX/._Files.DOCX", "x"),
        ("more/a.csv", "title\nRain"),
        ("more/a.csv", "title\nSnow"),
    ]
    counts = ReadCounts()
    articles = read("a.ZIP", zipped(members), counts)
    assert sorted(a.title for a in articles) == [*TITLES, "Rain", "Snow"]
    assert articles[0].origin == f"{tmp_path / 'a.ZIP'}/Files.DOCX, article 1"
    assert "doclist.docx looks like a Nexis Uni export, but has no" in counts.notes()[0]


def test_bad_zips_are_refused(read, monkeypatch):
    whole = zipped([("a.csv", "title\n" + "x" * 3_000_000)])
    with pytest.raises(InputError, match="damaged or incomplete"):
        read("a.zip", whole[:-30])
    with pytest.raises(InputError, match="zip within a zip"):
        read("a.zip", zipped([("b.zip", whole)]))
    monkeypatch.setattr(limits, "GZIP_RATIO_GRACE_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read("a.zip", whole)


@settings(derandomize=True, deadline=None, suppress_health_check=[*HealthCheck])
@given(st.sampled_from([*RECORDS]), st.sets(st.integers(0, 35), max_size=12))
def test_an_export_with_lines_missing_is_read_or_refused_in_words(read, layout, missing):
    parts = [part for n, part in enumerate(paragraphs(layout)) if n not in missing]
    try:
        assert all(a.id for a in read("a.txt", "\n\n".join(parts)))
    except InputError as error:
        assert "a.txt" in str(error)


@pytest.mark.parametrize("layout", RECORDS)
def test_an_export_without_empty_lines(read, layout):
    articles = read("a.txt", "\n".join(paragraphs(layout)))
    assert [(a.title, a.text, a.source) for a in articles] == [
        (title, TEXT, "Küstenbote") for title in TITLES
    ]


@pytest.mark.parametrize(
    ("layout", "last"),
    [
        ("nexis en", "UPDATE: The road is open again, as of March 2024. Nobody was hurt."),
        ("nexis uni en", "Length: about as far as the eye can see."),
        ("factiva tagged", "LA Times reporters were there."),
        ("factiva tagged", "BY THE NUMBERS"),
        ("factiva en", "Copyright law changed in 2024, he said."),
    ],
)
def test_a_paragraph_that_begins_like_a_label_is_text(read, layout, last):
    articles = read("a.txt", "\n\n".join(paragraphs(layout, [*BODY, last])))
    assert [a.text for a in articles] == [f"{TEXT}\n{last}"] * 2


def test_a_rule_within_a_proquest_body_ends_no_record(read):
    parts = paragraphs("proquest en", [BODY[0], "_" * 30, *BODY[1:]])
    parts = [f"{part}: \xa0 [Metro Desk]" if part.startswith("Title") else part for part in parts]
    articles = read("a.txt", "\n\n".join(parts))
    assert [(a.title, a.text) for a in articles] == [(title, TEXT) for title in TITLES]


def test_an_outlet_and_a_date_on_adjacent_lines(read):
    cover = "Download Request: 1-2\nTime Of Request: Friday, March 8, 2024\n\nTerms: dyke\n\n"
    text = "\n\n".join(paragraphs("nexis en")).replace("Küstenbote\n\n", "Küstenbote\n")
    assert [(a.title, a.source, a.published_as_given) for a in read("a.txt", cover + text)] == [
        (title, "Küstenbote", date(2024, 3, 5)) for title in TITLES
    ]


def test_an_article_with_an_odd_heading_is_kept_and_named(read):
    parts, counts = paragraphs("factiva en"), ReadCounts()
    parts.remove("1,030 words")
    first, second = read("a.txt", "\n".join(parts), counts)
    assert TEXT in first.text
    assert second.title == TITLES[1]
    assert "article 1, which begins 'World', lacks Factiva's" in counts.notes()[0]


def test_factiva_in_any_language_and_europresse_with_bare_numbers(read):
    factiva = "\n".join(paragraphs("factiva de")).replace("Deutsch", "Polnisch")
    europresse = "\n".join(paragraphs("europresse")).replace("Numéro de document : ", "")
    assert [(a.lang, a.text) for a in read("a.txt", factiva)] == [("pl", TEXT)] * 2
    assert [a.title for a in read("a.txt", europresse)] == TITLES


def test_an_article_that_numbers_documents_is_no_export(read):
    text = "Leaked files\n\nDocument 1 of 12\n\nMarch 5, 2024\n\nThe first is a memo."
    assert [a.text for a in read("a.txt", text)] == [text]


def test_an_outlets_home_page_is_no_articles_url(read):
    first, second = read(
        "a.txt", "\n\n".join(paragraphs("nexis en", [*BODY, "URL: http://a.test"]))
    )
    assert first.id != second.id
    assert (first.url, first.extra["home_page"]) == (None, "http://a.test")


def test_a_headline_over_two_lines_in_word(read):
    document, content = docx.Document(), io.BytesIO()
    document.add_heading("The dyke\nholds")
    for part in paragraphs("nexis uni de")[1:]:
        document.add_paragraph(part)
    document.save(content)
    first = read("a.docx", content.getvalue())[0]
    assert (first.title, first.source) == ("The dyke holds", "Küstenbote")
