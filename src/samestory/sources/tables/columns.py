"""Recognise the columns that hold an article's fields, however they are spelled."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

Row = dict[str, Any]

FIELDS = ("id", "title", "description", "text", "lang", "published", "url", "source")
CONTENT_FIELDS = ("title", "description", "text")
RECORD_COLUMNS = (*FIELDS, "problem")
"""The columns that `collect` writes."""

# For each field, best first. Crawl times (indexed_date, date_download) are left out on purpose.
_SPELLINGS = {
    "id": """id uid uuid guid doc_id document_id item_id identifier identifiant identificador
        store_id uri""",
    "title": """title headline headline_text headlines heading head hed web_title
        titel überschrift ueberschrift schlagzeile titre título titular titolo manchete tytuł
        nagłówek başlık manşet kop rubrik overskrift tittel otsikko titulek nadpis cím titlu
        naslov judul tiêu_đề заголовок название назва заглавие τίτλος عنوان العنوان تیتر כותרת
        शीर्षक 标题 標題 新闻标题 見出し タイトル 제목 หัวข้อ""",
    "description": """description meta_description short_description excerpt summary abstract
        lead lede lead_paragraph standfirst subtitle subheadline subheading teaser snippet desc
        beschreibung zusammenfassung vorspann untertitel résumé chapeau chapô descripción resumen
        entradilla bajada subtítulo descrição resumo descrizione sommario opis streszczenie özet
        açıklama samenvatting beschrijving ingress perex ringkasan описание аннотация лид опис
        περιγραφή περίληψη وصف الوصف ملخص الملخص תקציר विवरण सारांश 摘要 描述 概要 要約 요약
        hlead opening_text einleitung einleitungstext texte_d'ouverture hit_sentence""",
    "text": """text maintext plain_text full_text body body_text text_body content full_content
        raw_text story_text full_article inhalt volltext artikeltext texte contenu corps texto
        contenido cuerpo conteúdo corpo testo contenuto treść tekst metin içerik inhoud brödtext
        teksti obsah szöveg isi konten nội_dung текст содержание зміст κείμενο نص النص المحتوى
        متن תוכן पाठ सामग्री 正文 内容 內容 內文 本文 본문 내용 เนื้อหา article""",
    "lang": """lang language language_code meta_lang sprache langue idioma lengua língua lingua
        język dil taal språk sprog kieli jazyk nyelv limba bahasa язык мова γλώσσα لغة اللغة שפה
        भाषा 语言 語言 言語 언어""",
    "published": """published published_at publish_date published_date publication_date pub_date
        date_published date_publish date_of_publication published_on published_time publish_time
        publication_time web_publication_date date_time_pub date_time date seendate posted
        posted_at timestamp veröffentlicht veröffentlichungsdatum erscheinungsdatum datum
        date_de_publication fecha_de_publicación fecha data_de_publicação data_di_pubblicazione
        data_publikacji data yayın_tarihi tarih dato päivämäärä tanggal ngày дата_публикации дата
        ημερομηνία تاريخ_النشر تاريخ التاريخ تاریخ תאריך तारीख दिनांक 发布时间 发布日期 發布時間 日期
        公開日 日付 날짜 일자 วันที่""",
    "url": """url link web_url canonical_url canonical_link permalink page_url document_url
        href hyperlink lien enlace ligação collegamento odnośnik bağlantı länk lenke linkki odkaz
        tautan ссылка посилання σύνδεσμος رابط الرابط קישור
        लिंक 链接 連結 网址 網址 リンク 링크""",
    "source": """source source_name media_name outlet pub_title publication_title publication
        publikation publisher newspaper quellenname nom_de_la_source
        source_hostname sitename site website source_domain domain domain_url clean_url hostname
        medium quelle zeitung fuente medio fonte testata źródło kaynak bron källa kilde lähde
        zdroj forrás sursa sumber nguồn источник издание джерело πηγή مصدر المصدر منبع מקור स्रोत
        来源 來源 媒体 出典 출처 언론사""",
}
_CLOCK_COLUMNS = "time timeofday uhrzeit zeit heure hora ora tijd godzina saat время 时间"
_TABLE_COLUMNS = frozenset({"pairid", "id1", "id2", "overall", "story", "problem"})


@lru_cache(maxsize=4096)
def plain_name(column: object) -> str:
    """A name without case, accents, punctuation or a remark in brackets."""
    name = unicodedata.normalize("NFKD", str(column)).casefold().replace("ı", "i")
    return re.sub(r"(?<=.)\(.*\)|[\W_]", "", name)


@cache
def _known_names() -> dict[str, tuple[str, int]]:
    return {
        plain_name(spelling): (field, rank)
        for field, spellings in _SPELLINGS.items()
        for rank, spelling in enumerate(spellings.split())
    }


def _recognise(column: object) -> tuple[str, int] | None:
    name, known = plain_name(column), _known_names()
    return known.get(name) or known.get(re.sub("^(news|article|artikel)", "", name))


def is_known_column(column: object, mapping: Mapping[str, str]) -> bool:
    """Whether a cell reads as a column name of an article, pair or story table."""
    if not isinstance(column, str) or not 0 < len(column) < 200:
        return False
    name = plain_name(column)
    mapped = any(wanted and name == plain_name(wanted) for wanted in mapping.values())
    return mapped or name in _TABLE_COLUMNS or _recognise(column) is not None


def is_content_column(column: object) -> bool:
    found = _recognise(column) if isinstance(column, str) and len(column) < 200 else None
    return found is not None and found[0] in CONTENT_FIELDS


def is_own_record(columns: Iterable[str]) -> bool:
    """Whether these are the columns of a record that `collect` wrote."""
    return set(RECORD_COLUMNS) <= set(columns)


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column with this name, or failing that with another spelling of it."""
    matches = [column for column in columns if plain_name(column) == plain_name(name)]
    return name if name in matches else next(iter(matches), None)


def find_cell(row: Row, name: str) -> Any:
    """The row's cell under any spelling of this name; None if it has no such column."""
    return row[name] if name in row else row.get(_find_in_header(tuple(row), name) or name)


_find_in_header = lru_cache(maxsize=256)(find_column)


def match_columns(columns: tuple[str, ...], mapping: Mapping[str, str]) -> dict[str, list[str]]:
    """For each article field, the columns that may hold it, best first."""
    ranked = [
        (found[1], len(column), column != found[0], position, found[0])
        for position, column in enumerate(columns)
        if (found := _recognise(column))
    ]
    matches: dict[str, list[str]] = {field: [] for field in FIELDS}
    for *_, position, field in sorted(ranked):
        matches[field].append(columns[position])

    if is_own_record(columns):
        matches = {field: [field] for field in FIELDS}
    elif {"summary", "excerpt"} <= set(columns) and not matches["text"]:
        # NewsCatcher v2 calls the body `summary`.
        matches["description"].remove("summary")
        matches["text"] = ["summary"]
    if "story_size" in columns and "lead" in matches["description"]:
        # In what `cluster` writes, `lead` marks an article.
        matches["description"].remove("lead")
    if "uri" in matches["id"] and not matches["url"]:
        matches["id"].remove("uri")
        matches["url"] = ["uri"]
    if "article" in map(plain_name, matches["text"]) and len(matches["text"]) > 1:
        # Beside a real body, `article` is a number or a label.
        matches["text"].pop()
    if "date" in "".join(map(plain_name, matches["published"])):
        # Beside a date, `publish_time` may be no more than the time of day.
        matches["published"].sort(key=lambda name: bool(find_clock([name])))

    chosen = {field: find_column(columns, name) for field, name in mapping.items() if name}
    for field, candidates in matches.items():
        if field not in mapping:
            matches[field] = [column for column in candidates if column not in chosen.values()]
        else:
            column = chosen.get(field)
            matches[field] = [] if column is None else [column]
    return matches


def find_clock(columns: Iterable[str]) -> list[str]:
    """The columns that may hold the time of day, where the date stands apart."""
    clocks = _CLOCK_COLUMNS.split()
    return [c for c in columns if re.sub("^pub(lish(ed)?|lication)?", "", plain_name(c)) in clocks]


def list_columns(columns: Iterable[object]) -> str:
    """Column names for a message."""
    names = [repr(str(column)[:40]) for column in columns]
    return ", ".join(names[:30]) + (" and more" if len(names) > 30 else "")
