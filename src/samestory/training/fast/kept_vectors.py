"""Takes the word vectors of an earlier fast model, which spares the encoder's hour."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from samestory.models.fast.lexicon import BITS, BLOCKS, FULL_REACH, PLACE, TAIL_BITS
from samestory.models.fast.model import LEXICON_FILE
from samestory.models.vectors import Vectors
from samestory.training.fast.concepts import Concepts, nearest

_LARGE_PLACE = 500_000
_LEAST_REACH = 0.5  # below it, the nearest English word is never used


def kept_concepts(
    folder: Path,
    keys: NDArray[np.int64],
    english: NDArray[np.bool_],
    in_english: Vectors,
    commonness: Vectors,
    population: NDArray[np.int64],
    rng: np.random.Generator,
) -> Concepts:
    """The arrays have an entry for each word. One that the folder lacks gets a random vector, and
    so matches only itself and its listed translations."""
    saved = load_file(folder / LEXICON_FILE)
    buckets = np.repeat(np.arange(len(saved["bucket_starts"])), saved["bucket_starts"])
    filed = buckets << TAIL_BITS | saved["tails"]
    entries = np.searchsorted(filed, keys).clip(None, len(filed) - 1)
    new = np.flatnonzero(filed[entries] != keys)
    of_word = np.stack(list(saved["concept"]), axis=1).view("<i4").ravel()[entries].astype(np.int64)
    of_word[new] = len(saved["signs"]) + np.arange(len(new))
    drawn = rng.integers(2**64, size=(len(new), BLOCKS), dtype=np.uint64)
    used, of_word = np.unique(of_word, return_inverse=True)
    signs = np.concatenate([saved["signs"], drawn])[used]
    reach = np.concatenate([saved["reach"] / FULL_REACH, english[new]])[used].astype(np.float32)

    # A concept's head is its large place, or else its commonest word, in English if it has one.
    is_place = np.concatenate([saved["kind"] == PLACE, np.zeros(len(new), bool)])[used][of_word]
    is_large = is_place & english & (population > _LARGE_PLACE)
    order = np.lexsort((commonness, in_english * english, english, population * is_large))
    head = np.zeros_like(used)
    head[of_word[order]] = order
    vectors = np.unpackbits(signs.view(np.uint8), axis=1).astype(np.float32)
    vectors *= 2 / BITS**0.5
    vectors -= 1 / BITS**0.5
    anchors = np.flatnonzero(english[head] & (in_english[head] > 0))
    apart = np.flatnonzero(~english[head] & (reach > _LEAST_REACH))
    nearest_english = np.arange(len(used))
    nearest_english[apart] = anchors[nearest(vectors[apart], vectors[anchors], 1)[1][:, 0]]
    neighbours, cosines = nearest_english[of_word, None], (reach[of_word] * ~english)[:, None]
    return Concepts(of_word, head, vectors, nearest_english, reach, neighbours, cosines, signs)
