"""Finds the evidence of a comparison in the two texts."""

import re
from dataclasses import dataclass
from typing import Literal

from samestory.models.evidence import Evidence

Side = Literal["a", "b"]

# Letters of scripts that put spaces between words. In the others a name has no edges to check.
_SPACED = r"A-Za-z\u00c0-\u052f\u05d0-\u05ea\u0620-\u065f\u066e-\u06d3\u0900-\u0963\u0970-\u0dff"


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text. A marked one has a role, and a key that its counterpart has too."""

    text: str
    role: Literal["shared", "word", "clash"] | None = None
    key: str = ""
    note: str = ""


def findings(evidence: Evidence, side: Side) -> list[Piece]:
    found = [
        Piece(
            getattr(match, side), "word" if kind == "words" else "shared", f"{kind}{n}", str(match)
        )
        for kind, matches in evidence.shared.items()
        for n, match in enumerate(matches)
    ]
    found += [
        Piece(getattr(reason, side), "clash", f"reason{n}", str(reason))
        for n, reason in enumerate(evidence.reasons)
    ]
    return found + [
        Piece(text, "clash", kind, str(clash))
        for kind, clash in evidence.clashes.items()
        for text in getattr(clash, side)
    ]


def mark(text: str, found: list[Piece]) -> list[Piece]:
    """The whole text in pieces. Where two findings overlap, the longer one is marked."""
    spans = [(span, finding) for finding in found for span in _spans(text, finding.text)]
    pieces: list[Piece] = []
    done = 0
    for (start, end), finding in sorted(spans, key=lambda entry: (entry[0][0], -entry[0][1])):
        if start >= done:
            pieces += [Piece(text[done:start]), finding]
            done = end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]


def _spans(text: str, phrase: str) -> list[tuple[int, int]]:
    """Where the phrase stands whole: `5` is not in `5.9`, nor `Iran` in `Iranian`."""
    if not phrase:
        return []
    before = r"(?<!\d)(?<!\d[.,])" if phrase[0].isdigit() else _edge(phrase[0], "(?<![{}])")
    after = r"(?![.,]?\d)" if phrase[-1].isdigit() else _edge(phrase[-1], "(?![{}])")
    return [match.span() for match in re.finditer(before + re.escape(phrase) + after, text)]


def _edge(character: str, pattern: str) -> str:
    return pattern.format(_SPACED) if re.match(f"[{_SPACED}]", character) else ""
