"""Recognise the pages that list other articles: by their teasers, or by their titles."""

import re
from functools import cache

from ahocorasick_rs import AhoCorasick

from samestory.cleaning.credits import STOPS
from samestory.cleaning.cues import entries, letters, size, words
from samestory.cleaning.titles import split_title

_ELLIPSES = ("…", "...", "[…]", "[...]")
_MIN_TEASERS = 3
_MAX_TEASER = 450
_REACH = 6000
_LONGEST_TITLE = 100
_SUBJECT_WORDS = 4
_SUBJECT_SIZE = 66
_SENTENCE_MARKS = re.compile(r"[，。；;]|[!?！？].")
_NUMBER = re.compile(r"\d+")
_PUNCTUATION = str.maketrans(
    {"：": " | ", ":": " | ", "&": " and "} | dict.fromkeys(',"“”„«»「」', " ")
)


def is_tag_page(title: str) -> bool:
    """Whether the title is a short subject in the frame of a tag, topic, search or archive page."""
    if len(title) > _LONGEST_TITLE or not _keywords().find_matches_as_indexes(title.lower()):
        return False
    parts = split_title(title)[::2]
    # After the frame there may come the name of a site that the source does not give away.
    return _fills_a_frame(" | ".join(parts)) or (
        len(parts) > 1 and _fills_a_frame(" | ".join(parts[:-1]))
    )


def _fills_a_frame(title: str) -> bool:
    plain = " ".join(_NUMBER.sub("0", title.lower().translate(_PUNCTUATION)).split())
    starts, ends, frames = _frames()
    if not (plain.startswith(starts) or plain.endswith(ends)):
        return False
    for before, after in frames:
        if plain.startswith(before) and plain.endswith(after):
            subject = plain[len(before) : len(plain) - len(after)]
            short = subject.count(" ") < _SUBJECT_WORDS and size(subject) <= _SUBJECT_SIZE
            if short and not _SENTENCE_MARKS.search(subject):
                return True
    return False


@cache
def _keywords() -> AhoCorasick:
    """The longest word of each frame, which few titles have."""
    return AhoCorasick({max(re.split("[ #|0]", frame), key=len) for frame in entries("listing")})


@cache
def _frames() -> tuple[tuple[str, ...], tuple[str, ...], list[tuple[str, str]]]:
    frames = [
        (before, after) for before, _, after in (e.partition("#") for e in entries("listing"))
    ]
    return tuple(b for b, _ in frames if b), tuple(a for b, a in frames if not b), frames


def is_teaser_list(text: str, generic_title: bool) -> bool:
    """Whether teasers follow one another, or headlines do under a section's or outlet's name."""
    if not generic_title and not _ends_teaser(text[-40:]):
        return False
    sample = text[:_REACH]
    lines = [line for line in sample.split("\n") if line]
    teasers = sum(
        _ends_teaser(line[-40:]) or (generic_title and line.endswith(_ELLIPSES)) for line in lines
    )
    if teasers >= max(_MIN_TEASERS, size(sample) / _MAX_TEASER):
        return True
    headlines = sum(20 < size(line) < 140 and not line.endswith(STOPS) for line in lines)
    return generic_title and headlines >= max(_MIN_TEASERS + 1, 0.45 * len(lines))


def _ends_teaser(ending: str) -> bool:
    if ending.endswith(".") and not ending.endswith("..."):
        return False
    for stop in ("\n", ".", "…", "。", "!", "?"):
        ending = ending.rstrip(".… ").rpartition(stop)[2]
    return letters(ending) in words("more")
