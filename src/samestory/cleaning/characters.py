"""Repair text at the level of characters: mojibake, markup, invisible characters, spacing.

One pass over the text looks for the symptoms of every fault, so clean text pays for no repair.
"""

import html.entities
import re
import unicodedata
from collections.abc import Callable, Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


# The joiners U+200C and U+200D stay: Persian and the Indic scripts spell with them.
_INVISIBLE = (
    _span(0x00, 0x08)
    + _span(0x0E, 0x1F)
    + _span(0x7F, 0x9F)
    + "\xad\u061c\u200b\u200e\u200f\ufeff\ufffc"
    + _span(0x202A, 0x202E)
    + _span(0x2060, 0x2069)
)
_SPACES = "\t\xa0\u202f\u205f\u3000" + _span(0x2000, 0x200A)
_BREAKS = "\r\v\f\u2028\u2029"
_BLOCK_TAGS = "p|br|div|li|ul|ol|h[1-6]|tr|table|blockquote|figure|figcaption|section|article|hr"
_INLINE_TAGS = "a|b|i|u|em|strong|span|img|font|sup|sub|small|td|th|tbody|iframe|html|body|time"
_ATTRIBUTES = r"(?:\s[^<>=]{1,80}=[^<>]{0,2000}|\s?/?)>"

_OTHER_MOJIBAKE = ("РѕС", "Р°Р", "РµР", "вЂ", "Г©", "‚Ä", "√©", "√º", "√≥", "√§", "Ã ")


def _fix_mojibake(text: str) -> str:
    import ftfy

    return "\n".join(map(ftfy.fix_encoding, text.split("\n")))


def _unescape(text: str) -> str:
    # Only with the semicolon: "&copy=1" in an address is no entity.
    return re.sub(r"&(?:amp;)*(#?\w{2,8};)", _entity, text).replace("&amp;", "&")


def _entity(match: re.Match[str]) -> str:
    name = match[1]
    known = name[0] == "#" or name in html.entities.html5
    return html.unescape(f"&{name}") if known else f"&{name}"


def _strip_tags(text: str) -> str:
    text = re.sub(r"(?i)<(script|style)\b[^<]*</\1>|<!--[^<>]*-->|<!\[CDATA\[|\]\]>", "", text)
    text = re.sub(rf"(?i)</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}", "\n", text)
    return re.sub(rf"(?i)</?(?:{_INLINE_TAGS}){_ATTRIBUTES}", "", text)


def _fold_forms(text: str) -> str:
    """Ligatures, Arabic presentation forms, and wide or narrow letters; not CJK punctuation."""
    forms = "[ﬀ-ﬆ\ufb50-\ufbff\ufe70-\ufefc０-９Ａ-Ｚａ-ｚｦ-ﾟ]+"
    return re.sub(forms, lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _replacing(old: str, new: str) -> Callable[[str], str]:
    return lambda text: text.replace(old, new)


def _substituting(pattern: str, new: str) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, new, text)


def _utf8(symptoms: Iterable[str]) -> list[bytes]:
    return [symptom.encode() for symptom in symptoms]


_TRAIL_STARTS = (b"\xc2", b"\xc5", b"\xc6", b"\xcb", b"\xe2")
_FAULTS: list[tuple[list[bytes], Callable[[str], str]]] = [
    (
        [lead + trail for lead in _utf8("ÂÃÄÅÎÏÐÑ×ØÙÚÛàáâãäåæçëìð") for trail in _TRAIL_STARTS]
        + _utf8(_OTHER_MOJIBAKE),
        _fix_mojibake,
    ),
    ([b"&"], _unescape),
    ([b"<", b"]]>"], _strip_tags),
    ([b"\r\n"], _replacing("\r\n", "\n")),
    *(([char.encode()], _replacing(char, "\n")) for char in _BREAKS),
    *(([char.encode()], _replacing(char, "")) for char in _INVISIBLE),
    *(([char.encode()], _replacing(char, " ")) for char in _SPACES),
    ([bytes([0xEF, second]) for second in b"\xac\xad\xae\xaf\xb9\xba\xbb\xbd\xbe"], _fold_forms),
    (_utf8(_span(0xFF10, 0xFF19) + _span(0xFF21, 0xFF3A)), _fold_forms),
    ([b"  "], _substituting("  +", " ")),
    ([b" \n"], _replacing(" \n", "\n")),
    ([b"\n "], _replacing("\n ", "\n")),
    ([b"\n\n\n"], _substituting("\n\n\n+", "\n\n")),
    ([b" , ", b" . "], _substituting(r" (?<![.,] )([,.])(?= [^.,])", r"\1")),
]
_SYMPTOMS = BytesAhoCorasick(
    [symptom for symptoms, _ in _FAULTS for symptom in symptoms], implementation=Implementation.DFA
)
_FAULT_OF = [fault for fault, (symptoms, _) in enumerate(_FAULTS) for _ in symptoms]
_MAX_ROUNDS = 12
_BLOCK = 65536


def _faults_in(data: bytes) -> list[int]:
    if len(data) > _BLOCK + 16:  # block by block, or a huge text could have millions of matches
        blocks = (data[at : at + _BLOCK + 16] for at in range(0, len(data), _BLOCK))
        return sorted({fault for block in blocks for fault in _faults_in(block)})
    found = _SYMPTOMS.find_matches_as_indexes(data, True)
    return sorted({_FAULT_OF[match[0]] for match in found}) if found else []


def repair(text: str) -> str:
    """The text in NFC, with single spaces and at most one blank line between paragraphs."""
    # One repair can uncover another fault, as when an entity spells a tag.
    for _ in range(_MAX_ROUNDS):
        try:
            data = text.encode()
        except UnicodeEncodeError:  # half a surrogate pair, from an emoji that was cut in two
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            continue
        before = text
        for fault in _faults_in(data):
            text = _FAULTS[fault][1](text)
        if text == before:
            break
    return unicodedata.normalize("NFC", text.strip())


def repair_line(text: str) -> str:
    """As `repair`, on one line."""
    text = repair(text)
    return repair(text.replace("\n", " ")) if "\n" in text else text
