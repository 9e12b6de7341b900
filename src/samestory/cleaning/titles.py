"""Take the outlet's name, its domain and the section off a headline."""

import re
from functools import lru_cache

from samestory.cleaning.cues import letters, size, words

_SEPARATOR = re.compile(r"( ?[|｜│] ?| (?:[-–—»•·/]|::|--) |[_-](?<=[^\x00-\u2e7f].)(?![ -~]{9}))")
_MAY_HAVE_PARTS = re.compile(r"[|｜│–—»•·/_:-]")
_DOMAIN = re.compile(r"(?:[\w-]{2,}\.)+[a-z]{2,12}")
_HOST = re.compile(r"(?:\w+://)?(?:www\.)?([^/:?#]*)")
_SENTENCE = re.compile(r".{20,200}?(?:[.!?](?= |$)(?<![A-Z].)(?<![A-Z]\w.)|[。！？।؟]|$)")
_SECOND_LEVEL = ("co", "com", "org", "net", "gov", "ne", "or")
_MAX_TITLE = 400
_MAX_NAME = 45


@lru_cache(maxsize=4096)
def _names(source: str, host: str) -> frozenset[str]:
    names = {source, host, *_SEPARATOR.split(source)[::2]}
    for domain in (host, source.lower()):
        if "." in domain and " " not in domain:
            labels = domain.split(".")
            # The "bbc" of news.bbc.co.uk. A subdomain may be a place that a headline names.
            name = -3 if len(labels) > 2 and labels[-2] in _SECOND_LEVEL else -2
            names.update([labels[name], "".join(labels[:-1]), "".join(labels[name:])])
    keys = {letters(name).removeprefix("the") for name in names}
    return frozenset(keys - {""})


def is_outlet(text: str, source: str | None, url: str | None) -> bool:
    """Whether the text is the name of the outlet that the source and the address stand for."""
    if len(text) > _MAX_NAME + len(source or ""):
        return False
    host = match[1].lower() if url and (match := _HOST.match(url)) else ""
    names = _names(source or "", host)
    name, _, last = text.rpartition(" ")
    with_domain = bool(_DOMAIN.fullmatch(last.lower())) and letters(name) in names
    return with_domain or letters(text).removeprefix("the") in names


def is_section(text: str) -> bool:
    return len(text) <= _MAX_NAME and letters(text) in words("section")


def looks_like_outlet(text: str) -> bool:
    """A domain, or a few capitalised words of which one is a word such as Courier or Zeitung."""
    if size(text) > _MAX_NAME:
        return False
    if _DOMAIN.fullmatch(text):
        return True
    parts = text.lower().replace("-", " ").split()
    if not parts or len(parts) > 4:
        return False
    if text[-1] >= "\u2e80":
        named = text.endswith(tuple(words("outlet"))) and not text.endswith(tuple(words("remark")))
        return named and size(text) <= 24
    if any(len(word) > 3 and word.islower() for word in text.split()):
        return False
    if len(parts) == 1:
        return parts[0] in words("agency") or parts[0] in words("masthead")
    if parts[0] in words("remark"):
        return False
    return parts[-1] in words("outlet") or not words("masthead").isdisjoint(parts)


def trim_title(title: str, source: str | None, url: str | None) -> str:
    """The headline alone. Any part that cannot be shown to be furniture stays."""
    pieces = split_title(title)
    if len(pieces) == 1:
        return title
    parts = pieces[::2]
    longest = max(range(len(parts)), key=lambda index: size(parts[index]))
    first, last = 0, len(parts) - 1
    for index in range(1, len(parts)):
        part, before = parts[index], "".join(pieces[: 2 * index - 1])
        follows_headline = before.count(" ") > 1 or size(before) >= 20
        if is_outlet(part, source, url) or (follows_headline and looks_like_outlet(part)):
            # What follows the outlet's name is its slogan, unless it is the headline.
            if index > longest or follows_headline or index == last:
                last = index - 1
            elif is_section(before):
                first = index + 1
            break
    while first < last and (not parts[last] or is_section(parts[last])):
        last -= 1
    while first < last and (
        not parts[first]
        or is_outlet(parts[first], source, url)
        or (first < longest and "|" in pieces[2 * first + 1] and is_section(parts[first]))
    ):
        first += 1
    trimmed = "".join(pieces[2 * first : 2 * last + 1]).strip() or title
    return title if trimmed == title else trim_title(trimmed, source, url)


def split_title(title: str) -> list[str]:
    """Its parts, with the separators between them."""
    plain = len(title) > _MAX_TITLE or not _MAY_HAVE_PARTS.search(title)
    return [title] if plain else _SEPARATOR.split(title)


def first_sentence(text: str) -> str:
    """A stand-in for a title that says nothing about the article."""
    line = text[:_MAX_TITLE].partition("\n")[0]
    match = _SENTENCE.match(line)
    return match[0] if match else line[:200].rsplit(" ", len(line) > 200)[0]


def speaks_of(text: str, title: str) -> bool:
    return shared_share(text, title) >= 1 / 3


def shared_share(text: str, title: str) -> float:
    """The share of the title's words, or of its pairs of CJK characters, that the text holds."""
    text, title = text[:5000].lower(), title[:200].lower()
    stems = {word[:5] for word in title.split() if len(word) > 3 and word[0] < "\u2e80"}
    stems.update(title[at : at + 2] for at, char in enumerate(title[:-1]) if char >= "\u2e80")
    return sum(stem in text for stem in stems) / max(len(stems), 1)
