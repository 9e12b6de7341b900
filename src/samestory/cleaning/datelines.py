"""Datelines: the place, date and agency that open a wire report."""

import re

from samestory.cleaning.cues import letters, words

_BYLINE = r"(?:By [^\n\d(]{5,50}? (?=[A-Z]{3}))?"
_WORD = r"[^\s\d(),:–—-][^\s\d(),:–—，、。]*?"
_PLACE = rf"(?P<place>(?=\w){_WORD}(?: {_WORD}){{0,3}}?)"
_REGION = rf"(?:, ?(?P<region>{_WORD}(?: {_WORD}){{0,2}}?))?"
_DATE = r"(?:,? \(?(?:\d\d?\.? (?:de )?[^\W\d]{3,10}|[^\W\d]{3,9}\.? \d\d?)\.?(?:,? \d{4})?\)?)"
_AGENCY = r"(?:\.? ?[(/](?P<agency>[^\d()\n]{2,32}?)[)/])"
_DASH = r"(?: ?\.[-–—] ?| ?(?:--|[–—]) ?| [-_] |: )"
_WESTERN = re.compile(
    rf"{_BYLINE}{_PLACE}{_REGION}(?P<date>{_DATE})?"
    rf"(?:{_AGENCY}(?P<dash>{_DASH}|\.?\s)|(?P<mark>{_DASH})(?P<signed>[^\d.,\n]{{2,20}}\. )?)"
)
# "(dpa) -", "(서울=연합뉴스) 홍길동 기자 =", "【ソウル共同】", "新华社北京1月2日电（记者王明）"
_OTHERS = re.compile(
    rf"\([^\d()\n]{{2,32}}\){_DASH}"
    r"|[(\[【](\w{2,8}?) ?(?:[=＝][^)\]】\n]{1,16}|共同|時事)[)\]】] ?"
    r"(?:[\w ]{2,24}(?:기자|특파원) ?=? ?)?"
    r"|\w{1,5}?[社网網]([^\W\d]{0,8})\d\d?月\d\d?日[电電讯訊] ?(?:[(（][^)）\n]{2,30}[)）])? ?"
)
_MAY_HAVE_ONE = re.compile(r"[(\[【–—:/日-]")
_SPEAKER = re.compile(r"(?:\n|[.?!] )[A-ZÀ-ÝА-Я][A-ZÀ-ÝА-Я .,'-]{2,40}: ")
_SHORT_SENTENCE = re.compile(r"(?:\S+ ){0,3}\S{4,}[.?!](?:\s|$)")
_REACH = 110


def split_dateline(text: str) -> tuple[str, str] | None:
    """The place that the text's dateline names, which may be empty, and the text after it."""
    if not _MAY_HAVE_ONE.search(text, 0, 70):
        return None
    if (match := _OTHERS.match(text, 0, _REACH)) and match.end() < len(text):
        return match[1] or match[2] or "", text[match.end() :]
    if text[0].islower() or not (match := _WESTERN.match(text, 0, _REACH)):
        return None
    end = match.end()
    if match["signed"] and not (match["date"] and is_agency(match["signed"])):
        end = match.end("mark")
    if not _is_dateline(match) or end == len(text) or text[end].islower() or text[end] == "(":
        return None
    places = (part for part in (match["place"], match["region"]) if part and _is_place(part))
    return ", ".join(part.title() if part.isupper() else part for part in places), text[end:]


def is_agency(name: str) -> bool:
    parts = [name, *re.split(r"[ /,()-]", name)]
    return not words("agency").isdisjoint(map(letters, parts))


def _is_place(name: str) -> bool:
    return not (letters(name) in words("label") or is_agency(name) or re.search(r"\.\w\w", name))


def _is_speech(match: re.Match[str]) -> bool:
    """Whether "HOLM: " opens a transcript: another speaker follows, or the words are a greeting."""
    text, start = match.string, match.end("mark")
    return bool(_SPEAKER.search(text, start, 5000) or _SHORT_SENTENCE.match(text, start))


def _is_dateline(match: re.Match[str]) -> bool:
    place, agency, dated = match["place"], match["agency"], match["date"] is not None
    if any(name.rpartition(" ")[2][:1].islower() for name in (place, match["region"] or "")):
        return False
    capitals = place.isupper() and len(place) > 3
    if not agency:
        if match["mark"] == ": " and not dated and _is_place(place) and _is_speech(match):
            return False
        return capitals or (dated and "," in match[0]) or "." in match["mark"]
    dash = match["dash"].strip(" .\n")
    return is_agency(agency) or (bool(dash) and (dash != ":" or capitals or dated))
