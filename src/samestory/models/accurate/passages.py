"""The tokens of an article that the transformer reads."""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from samestory.article import Article
from samestory.models.fast.encoding import readable_text

MOST_TOKENS = 384
OPENING_TOKENS = 56
_MOST_HEADLINE_TOKENS = 62
_CHARACTERS_A_TOKEN = 8  # more than a token has on average in any language


@dataclass(frozen=True)
class Passage:
    """Token ids. Each part ends with the separator, and the headline starts the sequence."""

    headline: list[int]
    body: list[int]

    def tokens(self, most: int = MOST_TOKENS) -> list[int]:
        """The headline whole, and as much of the body as fits."""
        body = self.body[: max(most - len(self.headline) - 1, 0)]
        return [*self.headline, *body, self.headline[-1]] if body else self.headline


def passages_of(articles: Sequence[Article], tokenizer: Tokenizer) -> list[Passage]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    start, separator = tokenizer.encode("").ids
    parts = [
        part[: _CHARACTERS_A_TOKEN * MOST_TOKENS]
        for text, headline_end in map(readable_text, articles)
        for part in (text[:headline_end], text[headline_end:].strip())
    ]
    ids = [found.ids for found in tokenizer.encode_batch_fast(parts, add_special_tokens=False)]
    return [
        Passage([start, *headline[:_MOST_HEADLINE_TOKENS], separator], body[:MOST_TOKENS])
        for headline, body in zip(ids[::2], ids[1::2], strict=True)
    ]


def side_by_side(a: list[int], b: list[int]) -> tuple[list[int], list[int]]:
    """The openings of two sequences as one, and for each token 0 or 1: whose it is."""
    a, b = ([*tokens[:-1][: OPENING_TOKENS - 1], tokens[-1]] for tokens in (a, b))
    return a + b[1:], [0] * len(a) + [1] * (len(b) - 1)
