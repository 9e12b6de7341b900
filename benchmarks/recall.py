"""How many of the links that scoring all pairs finds does grouping keep? Prints JSON."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from samestory.cleaning.collection import clean_collection
from samestory.cleaning.language import detect_language
from samestory.models.folder import load_model
from samestory.models.protocol import Encoded, Rows
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.stories.grouping import group
from samestory.stories.strictness import DEFAULT_STRICTNESS


class Watched:
    """Encoded articles that note which of their pairs are scored."""

    def __init__(self, encoded: Encoded) -> None:
        self._encoded, self.fast = encoded, self
        self.scored = np.zeros((len(encoded.vectors),) * 2, bool)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._encoded, name)

    def link(self, left: Rows, right: Rows) -> np.ndarray:
        self.scored[left, right] = self.scored[right, left] = True
        return self._encoded.link(left, right)


def candidate_recall(path: Path, count: int) -> dict[str, dict[str, int]]:
    read = clean_collection(read_articles([path], ReadOptions(offline=True)))
    usable = [article for article in read if not article.problem]
    articles = sorted(usable, key=lambda a: a.published.timestamp() if a.published else 0)[-count:]
    encoded = load_model().encode(articles)
    left, right = np.triu_indices(len(articles), 1)
    linked = encoded.link(left, right) >= DEFAULT_STRICTNESS
    left, right = left[linked], right[linked]

    watched = Watched(encoded)
    story = group(watched, np.arange(len(articles))).story
    scored = watched.scored[left, right]
    kept = scored | (story[left] == story[right])
    language = np.array([detect_language(article) or "" for article in articles])
    kinds = {"all": np.ones(len(left), bool), "across languages": language[left] != language[right]}
    return {
        kind: {
            "articles": len(articles),
            "links": int(chosen.sum()),
            "scored": int(scored[chosen].sum()),
            "kept": int(kept[chosen].sum()),
        }
        for kind, chosen in kinds.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--latest", type=int, default=5000)
    given = parser.parse_args()
    print(json.dumps(candidate_recall(given.articles, given.latest)))
