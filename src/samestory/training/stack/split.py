"""The paper's 80/20 split, and the pairs on each side as a member reads them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samestory.cleaning.language import detect_language
from samestory.models.excerpts import excerpt
from samestory.models.stack.members import Member, Texts
from samestory.models.stack.siamese import Siamese, cosines
from samestory.models.stack.stacker import Floats
from samestory.models.translation.articles import Translate
from samestory.training.rated_pairs import RatedPair

_ONE_IN = 5


def split(pairs: Sequence[RatedPair], seed: int) -> tuple[list[RatedPair], list[RatedPair]]:
    """Training and validation pairs, stratified by language pair and the rating's whole part.

    Every fifth pair in order of stratum is taken, which also works for a stratum of one.
    """
    shuffled = [pairs[row] for row in np.random.default_rng(seed).permutation(len(pairs))]
    training = sorted(shuffled, key=_stratum)
    validation = training[::_ONE_IN]
    del training[::_ONE_IN]
    return training, validation


def _stratum(pair: RatedPair) -> tuple[list[str], int]:
    languages = (side.lang or detect_language(side) or "" for side in (pair.a, pair.b))
    return sorted(languages), int(pair.overall)


@dataclass(frozen=True)
class Examples:
    left: list[Texts]
    right: list[Texts]
    ratings: list[float]

    @classmethod
    def of(cls, pairs: Sequence[RatedPair], member: Member, translate: Translate) -> "Examples":
        texts = member.texts([excerpt(side) for p in pairs for side in (p.a, p.b)], translate)
        return cls(texts[::2], texts[1::2], [pair.overall for pair in pairs])

    def cosines(self, network: Siamese) -> Floats:
        left, right = np.split(network.embed(self.left + self.right), 2)
        return cosines(left, right)
