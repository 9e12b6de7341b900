"""Read the lines that open a record without labels, in the order that each service keeps."""

import re

from samestory.sources.archives.documents import BOLD, Line
from samestory.sources.archives.splitter import COPYRIGHT
from samestory.sources.identity import language_code
from samestory.sources.tables.columns import Row

WORD_COUNT = r"\d[\d,.' ]* (?:words?|Wörter|mots?|palabras|parole|palavras|woorden)"
NEXIS_UNI_BODY = "Body|Textkörper|Text|Corps(?: du texte)?|Texte"
_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = rf"\d\d?(?:\.|er)? (?:de )?{_MONTH},? (?:de )?\d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
_DATE = re.compile(rf"\b(?:{_DAY}|\d\d?\.\d\d?\.\d{{4}}|\d{{4}}-\d\d-\d\d)\b")
_DATE_LINE = re.compile(rf"(?:\w+,? )?(?:{_DATE.pattern}|[\w/ -]{{3,25}} (?:19|20)\d\d$)")
_TIME = re.compile(
    r"\b(\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?)"
    r"(?: (?:UTC|GMT) ?([-+])(\d\d?):?(\d\d)?|( (?:[A-Z]{1,3}T|UTC))\b|( [A-Z][\w ]+ Time))?"
)
_NEXIS_FIELD = re.compile(
    r"(BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|AUTOR|RUBRIK|LÄNGE|AUTEUR|RUBRIQUE|LONGUEUR"
    r"|HEADLINE|ÜBERSCHRIFT|TITRE|BODY) ?:"
)
_EDITION = re.compile(r".{0,40}([ée]dition|ausgabe|correction appended).{0,20}", re.IGNORECASE)
_BYLINE = re.compile(r"(by|von|par|por) ", re.IGNORECASE)
_PROQUEST_ID = re.compile(r"[^:]{0,30}ProQuest[^:]{0,30}: ?\d")
_PROQUEST_BODY = re.compile(r"(Full text|Volltext|Texte intégral) ?:", re.IGNORECASE)
_LINES_OF_A_HEADING = 10
_WORDS_OF_A_HEADLINE = 4
_WORDS_OF_A_BYLINE = 8

Found = tuple[Row, int] | None


def date_in(text: str) -> str:
    """The date and time in a line that also names the weekday, the edition or the page."""
    if not (day := _DATE.search(text)):
        return text
    date = re.sub(r"^1er", "1", day[0])
    if not (time := _TIME.search(text, day.end())):
        return date
    clock, sign, hours, minutes, zone, named_zone = time.groups("")
    if sign:
        zone = f" {sign}{hours:0>2}:{minutes:0>2}"
    # In a zone such as "Eastern Time", the clock would be taken for UTC.
    return date if named_zone else f"{date} {clock}{zone}"


def nexis(lines: list[Line]) -> Found:
    """The outlet, the date, perhaps the edition, and the headline."""
    texts = [line.text for line in lines[:_LINES_OF_A_HEADING]]
    labelled = next((n for n, text in enumerate(texts) if _NEXIS_FIELD.match(text)), None)
    day = _DATE.search(texts[0])
    if labelled and day and day.start() and not (COPYRIGHT.match(texts[0])):
        # With no empty line between them, the outlet and the date are one paragraph.
        apart = [Line(texts[0][: day.start()].strip()), Line(texts[0][day.start() :])]
        found = nexis([*apart, *lines[1:]])
        return found and (found[0], found[1] - 1)
    dated = next((n for n, text in enumerate(texts[:4]) if _DATE_LINE.match(text)), None)
    if dated is None and not labelled:
        return None
    dated = 1 if dated is None else dated
    end = max(labelled or dated + 2, dated + 1)
    between = texts[dated + 1 : end]
    titles = [text for text in between if not _EDITION.fullmatch(text)] or between[-1:]
    outlets = [text for text in texts[:dated] if not COPYRIGHT.match(text)]
    row = {"title": " ".join(titles), "source": outlets[0] if outlets else ""}
    return row | _dated(texts[dated] if dated < len(texts) else ""), end


def nexis_uni(lines: list[Line]) -> Found:
    """The headline, the outlet and the date. The first record begins with the cover page."""
    texts = [line.text for line in lines]
    opening = re.compile(rf"(?:{NEXIS_UNI_BODY})$|(?:Length|Länge|Longueur) ?:")
    if (end := next((n for n, text in enumerate(texts) if opening.match(text)), None)) is None:
        return None
    dates = (n for n in reversed(range(end)) if _DATE_LINE.match(texts[n]))
    if (dated := next((n for n in dates if not COPYRIGHT.match(texts[n])), None)) is None:
        return {"title": texts[0]}, 1
    # The outlet can take several lines, and the cover page lists the headline as number 1.
    near = range(max(dated - 4, 0), dated)
    listed = (n for n in near if n == 0 or f"1. {texts[n]}" in texts[:n])
    has_cover = any(re.match(r"Job Number|Client/Matter|1\. ", text) for text in texts[: dated - 2])
    first = next((n for n in listed if n or not has_cover), max(dated - 2, 0))
    title, outlet = [*texts[first:dated], "", ""][:2]
    row = {"title": title, "source": outlet} if outlet else {"source": title}
    if edition := next(filter(_EDITION.fullmatch, texts[dated + 1 : end][:1]), None):
        return row | _dated(texts[dated]) | {"edition": edition}, dated + 2
    return row | _dated(texts[dated]), dated + 1


def factiva(lines: list[Line]) -> Found:
    """Section, headline and author; then length, date, time, outlet, codes, language, copyright."""
    texts = [line.text for line in lines]
    counts = (n for n, text in enumerate(texts[:-1]) if re.fullmatch(WORD_COUNT, text))
    if (counted := next((n for n in counts if _DATE.match(texts[n + 1])), None)) is None:
        return None
    row = _factiva_headline(lines[max(counted - 4, 0) : counted])
    date, *rest = texts[counted + 1 : counted + _LINES_OF_A_HEADING]
    start = counted + 2
    if rest and _TIME.match(rest[0]):
        date, start = f"{date} {rest.pop(0)}", start + 1
    row |= {"published": date_in(date), "source": rest[0] if rest else "", "length": texts[counted]}
    for position, text in enumerate(rest):
        if (position and _is_language(text)) or COPYRIGHT.match(text):
            row |= {"source_details": "; ".join(rest[1:position])}
            if COPYRIGHT.match(text):
                return row, start + position
            # The line after the language is the copyright, however it is worded.
            notice = "".join(rest[position + 1 : position + 2])
            if re.search(r"©|\(c\)|copyright|reserved|vorbehalten|réservés", notice, re.IGNORECASE):
                return row | {"lang": text, "copyright": notice}, start + position + 2
            return row | {"lang": text}, start + position + 1
    return row, start + 2


def _is_language(text: str) -> bool:
    name = text.partition(" ")[0]  # as in "Chinese (Simplified)"
    return len(name) > 3 and len(text) < 30 and name.istitle() and language_code(name) != name


def _factiva_headline(lines: list[Line]) -> Row:
    def merit(line: Line) -> tuple[bool, bool, int]:
        is_marked = any(mark == BOLD or mark.endswith("headline") for mark in line.marks)
        return is_marked, not _BYLINE.match(line.text), min(_words(line), _WORDS_OF_A_HEADLINE)

    if not (lines := [line for line in lines if line.text not in ("Factiva", "Dow Jones")]):
        return {}
    position = lines.index(max(lines, key=merit))
    row = {"title": lines[position].text, "section": lines[position - 1].text if position else ""}
    after = lines[position + 1 :]
    if after and (_BYLINE.match(after[-1].text) or _is_byline(after[-1])):
        row["byline"] = after.pop().text
    return row | {"description": " ".join(line.text for line in after)}


def factiva_tagged(lines: list[Line]) -> Found:
    tags = (n for n, line in enumerate(lines) if re.match(r"(SE|CLM|HD)( |$)", line.text))
    return next((({}, position) for position in tags), None)


def proquest(lines: list[Line]) -> Found:
    """The headline, perhaps below the document's number. The cover page has no labels."""
    if not any(_PROQUEST_ID.match(line.text) for line in lines):
        return None
    return ({}, 0) if _PROQUEST_BODY.match(lines[0].text) else ({"title": lines[0].text}, 1)


def proquest_unfinished(lines: list[Line]) -> bool:
    """Each record's number follows its body, which can hold a rule of its own."""
    last = (line.text for line in reversed(lines))
    labelled = (text for text in last if _PROQUEST_ID.match(text) or _PROQUEST_BODY.match(text))
    return bool(_PROQUEST_BODY.match(next(labelled, "")))


def europresse(lines: list[Line]) -> Found:
    """The outlet; section, date and page; perhaps a kicker; the headline; perhaps the author."""
    head = lines[:_LINES_OF_A_HEADING]
    dates = [n for n, line in enumerate(head) if n and _DATE.search(line.text)]
    dated = min(dates, key=lambda n: "docheader" not in head[n].marks, default=0)
    marked = [n for n, line in enumerate(head) if "titrearticlevisu" in line.marks]
    if not (dated or marked):
        return None
    titles = marked or [dated + 1]
    outlet = lines[0 if "docpublicationname" in lines[0].marks else max(dated - 1, 0)].text
    row = {"title": " ".join(line.text for line in lines[titles[0] : titles[-1] + 1])}
    row["source"], _, row["issue"] = outlet.partition(", no. ")
    if 0 < dated < titles[0]:
        header = lines[dated].text
        section = re.sub(r",? ?\w+,? ?$", "", _DATE.split(header)[0])
        page = re.search(r"\bp\. ?(.+)", _DATE.split(header)[-1])
        row |= {"published": date_in(header), "section": section, "page": page[1] if page else ""}
        row["kicker"] = " ".join(line.text for line in lines[dated + 1 : titles[0]])
    end = titles[-1] + 1
    while end < len(lines) - 1 and (
        "header" in lines[end].marks or (end == titles[-1] + 1 and _is_byline(lines[end]))
    ):
        column = "byline" if _is_byline(lines[end]) else "description"
        row[column] = f"{row.get(column, '')} {lines[end].text}".strip()
        end += 1
    return row, end


def _dated(line: str) -> Row:
    return {"published": date_in(line), "date_line": line}


def _is_byline(line: Line) -> bool:
    if not line.marks.isdisjoint(("author", "docauthors", "section")):
        return "section" not in line.marks
    return _words(line) <= _WORDS_OF_A_BYLINE and line.text[-1] not in ".!?»”"


def _words(line: Line) -> int:
    return len(line.text.split())
