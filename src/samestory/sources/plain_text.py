"""Read a text file: one article or several, a list of URLs, or a table saved as text."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import median

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import InputFile
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import Row, is_content_column
from samestory.sources.tables.delimited import find_layout

_URL_LINE = re.compile(r"(https?://|www\.)\S+", re.IGNORECASE)
_LINES_TO_JUDGE = 20
_TITLE_LINES = 6
_FEWEST_HEADLINES = 3
_LONGEST_HEADLINE = 200
_USUAL_HEADLINE = 130
_LONGEST_ARTICLE = 100
"""In lines."""
_BULLET = re.compile(r"^([-*•]|\d{1,4}[.)])\s+")
_UNFINISHED_OR_SENTENCE = re.compile(r"((?<![A-Z.])\.|[。।۔።፡།។။։,，;:]) ?[\"'”’»」)]?$")
_SENTENCE_BREAK = re.compile(r"[^\W\dA-Z]{4}\. \S|[。।]\w")
_RULE = re.compile(r"^[ \t]*[-=_]{3,}[ \t]*$", re.MULTILINE)
# These also stand between the sections or the pages of one article.
_BREAK = re.compile(r"^[ \t]*[-=_*#~]{3,}[ \t]*$|\f", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_TITLE_LABEL = re.compile(
    r"^(?:title|headline|titel|überschrift|titre) ?: *", re.MULTILINE | re.IGNORECASE
)
_BYLINE = re.compile(
    r"^(By|Von|Par|(?:Author|Autor|Auteur|Date|Datum|Source|Quelle) ?:) [A-Z\d].{0,50}$",
    re.MULTILINE,
)
_APPENDIX = re.compile(
    r"About |Über |À propos|(Media |Press )?[cC]ontacts?\b|(Presse)?[kK]ontakt\b|Notes? (to|for) "
    r"|.*://"
)
_NO_FULL_STOPS = re.compile("[\u0e00-\u0fff]")  # Thai, Lao and Tibetan
_LONGEST_PARAGRAPH = 1000


def is_url_list(file: InputFile) -> bool:
    """Whether the file starts with a URL and goes on with little else."""
    lines = [line.strip() for line in file.head.splitlines() if not _is_remark(line)]
    urls = [bool(_URL_LINE.fullmatch(line)) for line in lines[:_LINES_TO_JUDGE]]
    return bool(urls) and urls[0] and 2 * sum(urls) > len(urls)


def read_url_list(file: InputFile, counts: ReadCounts) -> Iterator[tuple[str, Row]]:
    for number, line in enumerate(file.lines(), 1):
        if _is_remark(line):
            continue
        origin, url = f"{file.name}, line {number}", line.strip()
        if _URL_LINE.fullmatch(url):
            yield origin, {"url": url}
        else:
            cause = f"{url[:60]!r} is not a URL, unlike the lines around it."
            counts.reject(origin, InputError(f"{origin}: {cause}"))


def is_table(file: InputFile, mapping: Mapping[str, str]) -> bool:
    """Whether text without a table's extension has a header, which prose hardly ever has."""
    header = find_layout(file, mapping).header
    if header.position > _TITLE_LINES or any(len(cell.split()) > 5 for cell in header.cells):
        return False
    if len(header.cells) == 1:
        return header.known == 1 and header.position == 0 and file.suffix != ".txt"
    return header.known >= 2 or (header.known == 1 and header.position == 0 and not file.suffix)


def plain_article(text: str, name: str) -> Article:
    """The whole file as an article's text, just as a string is in Python."""
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        raise limits.too_long(name)
    return Article(text=text, origin=name)


def several_articles(text: str, name: str, counts: ReadCounts) -> list[tuple[str, Row]]:
    """The rows of a text that plainly holds several articles. One that only may gets a note."""
    lines = {n: line.strip() for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    if _are_headlines(list(lines.values())):
        counts.note("headlines", f"{name} was read as one headline a line.")
        if is_content_column(lines[first := min(lines)]):
            del lines[first]
        return [(f"{name}, line {n}", {"title": _BULLET.sub("", t)}) for n, t in lines.items()]

    for divider in (_RULE, _TITLE_LABEL):
        is_labelled = divider is _RULE or divider.match(text.lstrip())
        if is_labelled and (parts := _headed_parts(text, divider)):
            counts.note(
                "divided", f"{name} was read as {len(parts):,} articles, each under its headline."
            )
            return [
                (
                    f"{name}, article {number}",
                    {"title": _TITLE_LABEL.sub("", title), "text": body.strip()},
                )
                for number, (title, body) in enumerate(parts, 1)
            ]
    if _may_be_several(text, list(lines.values())):
        counts.note(
            "undivided",
            f"{name} was read as one article. If it holds several, save them as a table "
            "with the columns `title` and `text`, or put a line of --- between them.",
        )
    return []


def _is_headline(line: str) -> bool:
    return len(line) <= _LONGEST_HEADLINE and not _UNFINISHED_OR_SENTENCE.search(line.strip())


def _stands_alone(line: str) -> bool:
    return _is_headline(line) and not (line[:1].islower() or _SENTENCE_BREAK.search(line))


def _headed_parts(text: str, divider: re.Pattern[str]) -> list[tuple[str, str]]:
    """The headline and the body of each part, if there are several and all have both."""
    parts = [part.strip().partition("\n")[::2] for part in divider.split(text) if part.strip()]
    are_articles = all(
        body and _is_headline(title) and not _APPENDIX.match(title) for title, body in parts
    )
    # Subheads in capitals stand under a headline that is not.
    are_articles &= len({title.isupper() for title, _ in parts}) == 1
    return parts if len(parts) > 1 and are_articles else []


def _are_headlines(lines: list[str]) -> bool:
    if len(lines) < _FEWEST_HEADLINES or any(len(line) > 2 * _LONGEST_HEADLINE for line in lines):
        return False
    lines = lines[:1000]
    bullets = [bool(_BULLET.match(line)) for line in lines[1:]]
    is_short = len(lines) < _LONGEST_ARTICLE
    # An article has a byline, leads up to its list, or opens or ends with a sentence.
    if (
        any(map(_BYLINE.match, lines[1:3]))
        or (not all(bullets) and 2 * sum(bullets) > len(bullets))
        or (is_short and not (_is_headline(lines[1]) and _is_headline(lines[-1])))
        or (is_short and _NO_FULL_STOPS.search(lines[1]))
        or median(map(len, lines)) > _USUAL_HEADLINE
    ):
        return False
    lines = [_BULLET.sub("", line) for line in lines]
    sentences = sum(not _is_headline(line) or bool(_SENTENCE_BREAK.search(line)) for line in lines)
    # Wrapped prose has few full stops at its line ends, but its lines start in mid-sentence.
    wrapped = sentences and sum(line[:1].islower() for line in lines)
    return max(sentences, wrapped) <= len(lines) / 5


def _may_be_several(text: str, lines: list[str]) -> bool:
    headlines = sum(
        _is_headline(a) and not _is_headline(b) and a[0].isupper() and not b[0].islower()
        for a, b in pairwise(lines)
    )
    is_a_list = all(
        len(line) <= _LONGEST_HEADLINE and not _SENTENCE_BREAK.search(line) for line in lines
    )
    is_a_story = _is_headline(lines[0]) and not any(map(_is_headline, lines[1:]))
    bylines = _BYLINE.findall(text)
    return (
        headlines >= _FEWEST_HEADLINES
        or (len(lines) > 1 and 3 * sum(map(_stands_alone, lines)) >= 2 * len(lines))
        or (is_a_list and not is_a_story and len(lines) > _FEWEST_HEADLINES)
        or len(bylines) > len(set(bylines))
        or any(len(sign.findall(text)) > 1 for sign in (_BREAK, _TITLE_LABEL))
        or any(_headed_parts(text, divider) for divider in (_BREAK, _BLANK_LINE))
        or 2 * sum(len(line) > _LONGEST_PARAGRAPH for line in lines) > max(len(lines), 4)
    )


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#")
