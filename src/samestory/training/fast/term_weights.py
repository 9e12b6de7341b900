"""Learns how much each term weighs, so that reports of one story get near vectors.

It sees grouped articles only and no rated pair, which keeps it blind to every fold.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from samestory.article import Article
from samestory.models.fast.alphabet import Alphabet, code_points
from samestory.models.fast.encoding import LEAD, WHOLE, readable_text
from samestory.models.fast.lexicon import BITS, BLOCKS, UNKNOWN, Lexicon, offsets
from samestory.models.fast.terms import (
    MENTION,
    TERM,
    TRAITS,
    find_terms,
    sign_block,
)
from samestory.models.fast.words import DOUBTFUL_PART, MOST_WORDS, TOKEN, read_words
from samestory.progress import track
from samestory.training.examples.shapes import headline
from samestory.training.fast.concepts import nearest

_STORIES_IN_A_BATCH = 48
_NEGLIGIBLE_SHARE = 0.004
_DEPTH_TRAITS = slice(14, 17)

Stories = Sequence[Sequence[Article]]


def learn_term_weights(
    collections: Sequence[Stories],
    alphabet: Alphabet,
    lexicon: Lexicon,
    rng: np.random.Generator,
    steps: int,
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """The coefficients of the terms' traits for the two views, and each concept's salience."""
    torch.manual_seed(int(rng.integers(2**31)))
    corpora = [_Corpus(stories, alphabet, lexicon) for stories in collections]
    coefficients = torch.zeros(2, TRAITS)
    coefficients[:, 2], coefficients[:, 5], coefficients[:, 9] = -0.15, -0.15, 0.4
    coefficients.requires_grad_()
    probe = torch.zeros(BITS, requires_grad=True)
    for corpus in corpora:
        corpus.find_rivals(coefficients, probe)
    optimiser = torch.optim.Adam([coefficients, probe], 0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, steps)
    for step in track(range(steps), "Weighing terms"):
        corpus = corpora[step % len(corpora)]
        one, other = corpus.draw_pairs(rng)
        # The whole must find another report; the lead must find another report's headline.
        whole = corpus.vectors(np.concatenate([one, other]), coefficients[WHOLE], probe)
        lead = corpus.vectors(np.concatenate([one, other + 1]), coefficients[LEAD], probe)
        loss = _contrast(whole) + _contrast(lead)
        loss = loss + 2e-4 * probe.square().sum() + 5e-3 * coefficients.square().sum()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    weights = coefficients.detach().numpy()
    weights[:, 1] = 1
    # The two views come out much alike. They tell the head more when one of them is flatter.
    weights[WHOLE] *= 0.36
    weights[WHOLE, _DEPTH_TRAITS] = 0
    parts = np.array_split(lexicon.signs, 32)
    salience = np.concatenate([(_unpack(part) @ probe.detach()).numpy() for part in parts])
    return weights, (np.round(16 * salience).clip(-63, 63) * 2).astype(np.int8)


def count_currency(
    collections: Sequence[Sequence[Article]], alphabet: Alphabet, lexicon: Lexicon
) -> NDArray[np.uint8]:
    """How common each concept is in the news, where a president is no rare name."""
    shares = np.zeros(len(lexicon.kind))
    for articles in collections:
        found = np.concatenate([_terms_of(a, alphabet, lexicon)[0] for a in articles])
        known = found["concept"][found["blur"] < DOUBTFUL_PART]
        shares += np.bincount(known, minlength=len(shares)) / len(articles) / len(collections)
    currency: NDArray[np.uint8] = (np.floor(8 * np.log1p(shares / _NEGLIGIBLE_SHARE)) * 4).astype(
        np.uint8
    )
    return currency


def _contrast(vectors: torch.Tensor) -> torch.Tensor:
    """Cross-entropy of picking, for each vector in one half, its mate in the other."""
    one, other = vectors.chunk(2)
    logits, mates = 14 * one @ other.T, torch.arange(len(one))
    return functional.cross_entropy(logits, mates) + functional.cross_entropy(logits.T, mates)


def _unpack(signs: NDArray[np.uint64]) -> torch.Tensor:
    bits = np.unpackbits(np.ascontiguousarray(signs).view(np.uint8), axis=1)
    vectors: torch.Tensor = (2 * torch.from_numpy(bits).float() - 1) / BITS**0.5
    return vectors


class _Corpus:
    """The terms of some stories' articles. Row `2n` is an article and `2n + 1` its headline."""

    def __init__(self, stories: Stories, alphabet: Alphabet, lexicon: Lexicon) -> None:
        stories = [story for story in stories if len(story) > 1]
        self._story_starts = offsets(np.array([len(story) for story in stories]))
        shapes = [shape for story in stories for a in story for shape in (a, headline(a))]
        terms, traits = zip(*(_terms_of(a, alphabet, lexicon) for a in shapes), strict=True)
        self._starts = offsets(np.array([len(part) for part in terms]))
        self._traits = torch.from_numpy(np.concatenate(traits))
        flat = np.concatenate(terms)
        keys = flat["spelling"].astype(np.int64) << 8 | flat["kind"] << 4 | flat["blur"]
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        blocks = [[sign_block(t, lexicon.signs, b) for b in range(BLOCKS)] for t in flat[firsts]]
        self._table = _unpack(np.array(blocks, np.uint64))
        self._known = torch.from_numpy(
            (flat["concept"][firsts] != UNKNOWN) & (flat["blur"][firsts] < DOUBTFUL_PART)
        )
        self._rows = torch.from_numpy(rows)

    def vectors(
        self, articles: NDArray[np.int64], coefficients: torch.Tensor, probe: torch.Tensor
    ) -> torch.Tensor:
        spans = [np.arange(self._starts[a], self._starts[a + 1]) for a in articles]
        terms = torch.from_numpy(np.concatenate(spans))
        used, rows = torch.unique(self._rows[terms], return_inverse=True)
        table, traits = self._table[used], self._traits[terms]
        salience = (table @ probe * self._known[used])[rows]
        weights = traits[:, 0] * (traits[:, 2:] @ coefficients[2:] + salience).exp()
        starts = torch.from_numpy(offsets(np.array([len(span) for span in spans]))[:-1])
        sums = functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights)
        return functional.normalize(sums, dim=1)

    def find_rivals(self, coefficients: torch.Tensor, probe: torch.Tensor) -> None:
        with torch.no_grad():
            firsts = self.vectors(2 * self._story_starts[:-1], coefficients[WHOLE], probe).numpy()
        self._rivals = nearest(firsts, firsts, min(8, len(firsts)))[1]

    def draw_pairs(self, rng: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Two articles from each of a few groups of stories that resemble each other."""
        seeds = rng.integers(len(self._rivals), size=_STORIES_IN_A_BATCH // 8)
        stories = np.setdiff1d(self._rivals[seeds], [-1])
        starts, sizes = self._story_starts[stories], np.diff(self._story_starts)[stories]
        one = rng.integers(sizes)
        other = (one + rng.integers(1, sizes)) % sizes
        return 2 * (starts + one), 2 * (starts + other)


def _terms_of(
    article: Article, alphabet: Alphabet, lexicon: Lexicon
) -> tuple[NDArray[np.void], NDArray[np.float32]]:
    text, title_end = readable_text(article)
    tokens = np.zeros(MOST_WORDS, TOKEN)
    words = read_words(code_points(text), alphabet, lexicon, tokens)
    terms, mentions = np.zeros(words, TERM), np.zeros(words, MENTION)
    traits = np.zeros((words, TRAITS), np.float32)
    count, _ = find_terms(tokens[:words], title_end, lexicon, terms, mentions, traits)
    return terms[:count], traits[:count]
