from dataclasses import dataclass

import numpy as np

from samestory.evaluation.stories import score_stories
from samestory.stories.grouping import group


@dataclass
class Planted:
    """Articles whose link is known, and which count how often it is asked for."""

    story: np.ndarray
    vectors: np.ndarray
    sketches: np.ndarray
    asked: int = 0

    @property
    def days(self):
        return np.full(len(self.story), np.nan)

    @property
    def fast(self):
        return self

    def link(self, left, right):
        self.asked += len(left)
        return np.where(self.story[left] == self.story[right], 0.8, 0.02).astype(np.float32)


def planted(sizes):
    rng = np.random.default_rng(0)
    story = np.repeat(np.arange(len(sizes)), sizes)
    vectors = rng.normal(0, 24, (len(sizes), 512))[story] + rng.normal(0, 18, (len(story), 512))
    sketches = rng.integers(1 << 16, size=(len(story), 32), dtype=np.uint16)
    return Planted(story, vectors.clip(-127, 127).astype(np.int8), sketches)


def test_a_story_far_larger_than_a_neighbourhood_stays_whole():
    encoded = planted([1500, 40, 3, 1, 1])
    found = group(encoded, np.arange(len(encoded.story))).story
    assert score_stories(found.tolist(), encoded.story.tolist()).bcubed.f1 == 1
    assert encoded.asked < 60 * len(encoded.story)


def test_a_large_collection_is_grouped_from_few_pairs_an_article():
    encoded = planted([30] * 100 + [4] * 3000 + [1] * 5000)
    found = group(encoded, np.random.default_rng(1).permutation(len(encoded.story)))
    gold = encoded.story[np.random.default_rng(1).permutation(len(encoded.story))]
    assert score_stories(found.story.tolist(), gold.tolist()).bcubed.f1 > 0.98
    assert encoded.asked < 10 * len(encoded.story)
