"""Splits text into sentences, in any script."""

import re

_CANDIDATE = re.compile(
    r"""(?:[.!?…]["'“”‘’«»)\]]*[^\S\n]+|[。！？।॥؟۔։።။។]+["”’»」』）)]*[^\S\n]*|\n)(?=(.?))"""
)
# An initial, a short title, dotted letters or an ordinal: "J.", "Dr.", "Sen.", "U.S.", "3."
_ABBREVIATION = re.compile(
    r"(?:^|[\s.(\"“])(?:[^\W\d]|[A-Z][a-z]|\d\d?|Mrs|Prof|Gov|Sen|Rep|Gen|Sra|Mme|vs)\.\s+$"
)
_LONGEST_ABBREVIATION = 8


def split_sentences(text: str) -> list[str]:
    """The sentences in order, without the space around them. A line's end also ends one."""
    sentences, start = [], 0
    for match in _CANDIDATE.finditer(text):
        end = match.end()
        goes_on = match[0][0] in ".!?…" and (
            _is_lower_case(match[1])
            or _ABBREVIATION.search(text, max(0, match.start() - _LONGEST_ABBREVIATION), end)
        )
        if not goes_on:
            sentences.append(text[start:end])
            start = end
    return list(filter(None, map(str.strip, [*sentences, text[start:]])))


def _is_lower_case(letter: str) -> bool:
    """Georgian is written in small letters only, so there they say nothing."""
    return letter.islower() and letter.title() != letter
