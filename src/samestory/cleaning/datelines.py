"""Datelines: the place, date and agency that open a wire report."""

import re

from samestory.cleaning.cues import letters, words

_PLACE = r"(?P<place>[^\W\d][^\s\d(),:]*(?: [^\s\d(),:–—-][^\s\d(),:]*){0,3}?)"
_REGION = r"(?:, ?[^\s\d(),:]+(?: [^\s\d(),:–—-]+){0,2}?)?"
_DATE = r"(?:,? \(?(?:\d\d?\.? (?:de )?[^\W\d]{3,10}|[^\W\d]{3,9}\.? \d\d?)\.?(?:,? \d{4})?\)?)"
_AGENCY = r"(?:\.? ?[(/](?P<agency>[^\d()\n]{2,32}?)[)/])"
_DASH = r"(?: ?\.[-–—] ?| ?(?:--|[–—]) ?| - |: )"
_WESTERN = re.compile(
    rf"{_PLACE}{_REGION}(?P<date>{_DATE})?"
    rf"(?:{_AGENCY}(?P<dash>{_DASH}|\.?\s)|(?P<mark>{_DASH})(?P<signed>[^\d.,\n]{{2,20}}\. )?)"
)
_AGENCY_ALONE = re.compile(rf"\((?P<agency>[^\d()\n]{{2,32}})\){_DASH}")
_EASTERN = re.compile(
    r"[(\[【](?P<place>\w{2,8}?) ?(?:[=＝][^)\]】]{1,16}|共同|時事)[)\]】] ?(?:[\w ]{2,24}(?:기자|특파원) ?=? ?)?"
    r"|\w{1,5}?[社网網](?P<city>[^\W\d]{0,8})\d\d?月\d\d?日[电電讯訊] ?(?:[(（][^)）]{2,30}[)）])? ?"
)
_MAY_HAVE_ONE = re.compile(r"[(\[【–—:/日]|--| - |\.-")
_REACH = 90


def split_dateline(line: str) -> tuple[str, str] | None:
    """The place that a dateline names, which may be empty, and the rest of the line."""
    if not _MAY_HAVE_ONE.search(line, 0, 56):
        return None
    if (match := _EASTERN.match(line, 0, _REACH)) and match.end() < len(line):
        return match["place"] or match["city"] or "", line[match.end() :]
    if (match := _AGENCY_ALONE.match(line, 0, _REACH)) and match.end() < len(line):
        return "", line[match.end() :]
    if not line[0].isupper() or not (match := _WESTERN.match(line, 0, _REACH)):
        return None
    place, end = match["place"], match.end()
    if match["signed"] and not (match["date"] and is_agency(match["signed"])):
        end = match.end("mark")
    if not _is_dateline(match) or end == len(line) or line[end].islower():
        return None
    if letters(place) in words("label") or is_agency(place):
        place = ""
    return place.title() if place.isupper() else place, line[end:]


def is_agency(name: str) -> bool:
    return any(letters(word) in words("agency") for word in re.split(r"[ /,()-]", name))


def _is_dateline(match: re.Match[str]) -> bool:
    place, agency = match["place"], match["agency"]
    if not place.rpartition(" ")[2][0].isupper():
        return False
    capitals = place.isupper() and len(place) > 3
    if agency:
        return is_agency(agency) or (
            match["dash"].strip() not in ("", ".") and (capitals or match["date"] is not None)
        )
    return capitals or "." in match["mark"] or (match["date"] is not None and "," in match[0])
