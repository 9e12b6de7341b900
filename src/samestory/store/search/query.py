"""The query language."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from samestory.errors import InputError

MOST_WORDS = 500
_DEEPEST = 20
_QUOTES = '"“”„«»'
# OR binds tighter than a space, as in web search: `Apple OR Google lawsuit` needs `lawsuit`.
_GRAMMAR = rf"""
    all: any (_AND? any)*
    ?any: unit (_OR unit)*
    ?unit: WORD -> word | PHRASE -> phrase | "(" all ")"
        | _NOT unit -> without | FIELD unit -> field
    _AND.2: /AND(?![^\s({_QUOTES}])/
    _OR.2: /OR(?![^\s({_QUOTES}])/
    _NOT.2: /-(?=[^\W\d]|[({_QUOTES}])|NOT(?![^\s({_QUOTES}])/
    FIELD.2: /(title|source|lang):/i
    PHRASE: /[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]/
    WORD: /[^\s(){_QUOTES}]+/
    %ignore /\s+/
"""
_OPERATOR = re.compile(r"(?<![^\s(-])(?:(?:OR|AND)\s|(?:title|source|lang):)")


@dataclass(frozen=True)
class Words:
    """Words that stand side by side, and may be one name. Each also finds its equivalents."""

    text: str


@dataclass(frozen=True)
class Phrase:
    text: str


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class Without:
    part: "Query"


@dataclass(frozen=True)
class Field:
    name: str
    part: "Query"


Query = Words | Phrase | AllOf | AnyOf | Without | Field


def parse(text: str) -> Query:
    """Raises `InputError` for a broken query. One without a word matches nothing."""
    if len(text.split()) > MOST_WORDS:
        raise InputError(
            f"A query may have {MOST_WORDS} words, and this has {len(text.split()):,}."
        )
    try:
        query: Query | None = _parser().parse(text) if text.strip() else None  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise InputError(f"The query cannot be read: {_fault(text, error)}.") from None
    parts = [query]
    for _ in range(_DEEPEST):
        parts = [inner for part in parts for inner in parts_of(part)]
    if parts:
        raise InputError(f"The query cannot be read: it nests more than {_DEEPEST} levels deep.")
    return query or AnyOf(())


def as_words(text: str) -> Query:
    """All the words of a text, in which nothing is syntax."""
    return Words(words) if (words := " ".join(filter(_is_word, text.split()))) else AnyOf(())


def operators(text: str) -> int:
    """How often it has OR, AND or a field, which a headline lacks, unlike quotes and dashes."""
    return len(_OPERATOR.findall(text))


def parts_of(query: Query | None) -> tuple[Query, ...]:
    if isinstance(query, AllOf | AnyOf):
        return query.parts
    return (query.part,) if isinstance(query, Without | Field) else ()


def _is_word(text: str) -> bool:
    return any(map(str.isalnum, text))


class _Builder(Transformer[Token, Any]):
    """Each rule gives None where it has only punctuation."""

    def word(self, found: list[Token]) -> Query | None:
        return Words(str(found[0])) if _is_word(found[0]) else None

    def phrase(self, found: list[Token]) -> Query | None:
        return Phrase(found[0][1:-1]) if _is_word(found[0]) else None

    def without(self, found: list[Query | None]) -> Query | None:
        return found[0] and Without(found[0])

    def field(self, found: list[Any]) -> Query | None:
        return Field(found[0][:-1].lower(), found[1]) if found[1] else None

    def any(self, found: list[Query | None]) -> Query | None:
        return AnyOf(parts) if (parts := tuple(filter(None, found))) else None

    def all(self, found: list[Query | None]) -> Query | None:
        parts: list[Query] = []
        for part in filter(None, found):
            if parts and isinstance(part, Words) and isinstance(last := parts[-1], Words):
                parts[-1] = Words(f"{last.text} {part.text}")
            else:
                parts.append(part)
        return AllOf(tuple(parts)) if parts[1:] else next(iter(parts), None)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="all", parser="lalr", lexer="basic", transformer=_Builder())


def _fault(text: str, error: UnexpectedInput) -> str:
    token = getattr(error, "token", None)
    if token is None:
        return f"the quotation mark at character {(error.pos_in_stream or 0) + 1} is not closed"
    if token.type != "$END":
        if token == ")" and text.count(")") > text.count("("):
            return f"the bracket at character {token.start_pos + 1} was not opened"
        return f"a word is missing before {str(token)!r} at character {token.start_pos + 1}"
    if text.count("(") > text.count(")"):
        return "a bracket is not closed"
    return f"a word is missing after {text.split()[-1]!r}"
