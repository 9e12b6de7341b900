"""What the linker sees of two profiles."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import dot, kernel
from samestory.models.protocol import Rows, TermKind
from samestory.stories.storylines.profiles import VECTOR_LENGTH, Profiles

# "Rare" weighs a term by how few stories of the collection have it. "Outside" counts only the
# stories beyond these two profiles, so an affair that fills a collection is still distinctive.
OF_THE_PAIR = (
    *("cosine", "name_cosine", "place_cosine", "rare_cosine", "rare_name_cosine", "vector_cosine"),
    *("outside_cosine", "best_match", "second_match", "third_match", "best_name", "best_word"),
    *("best_rarity", "best_is_name", "best_is_core", "shared_terms", "shared_names", "evidence"),
    *("word_commonness", "name_commonness", "dated", "gap", "distance", "collection"),
    *("unusual_cosine", "unusual_name_cosine", "best_unusual", "unusual_evidence", "word_evidence"),
)
OF_EACH_SIDE = (
    *("covered", "names_covered", "top_covered", "lone_name", "lone_place", "lone_word"),
    *("name_mass", "place_mass", "word_commonness", "name_commonness", "top_weight"),
    *("coherence", "vector_coherence", "terms", "stories", "story_size", "span", "unusual"),
)
FEATURES = (
    *OF_THE_PAIR,
    *(f"{side}_{name}" for side in ("smaller", "larger") for name in OF_EACH_SIDE),
)
_PAIR, _SIDE = len(OF_THE_PAIR), len(OF_EACH_SIDE)
_PLACE = int(TermKind.PLACE)
# A small collection says little about what is rare, so it is taken to have this many more stories.
_UNSEEN_STORIES = 30
# Training covers collections up to about this size, and larger ones are scaled down to it.
_LARGEST_COLLECTION = 20_000


def rarities(profiles: Profiles, collection: int) -> NDArray[np.float32]:
    """For each term, from near 0 if every story has it to about 1."""
    rates = profiles["frequencies"].astype(np.float32) / np.float32(collection + _UNSEEN_STORIES)
    return np.maximum(np.log(rates + np.float32(1 / _LARGEST_COLLECTION)) / -9, np.float32(0.02))


@kernel
def cosines(
    profiles: Profiles, rarity: NDArray[np.float32], left: Rows, right: Rows
) -> NDArray[np.float32]:
    """A quick likeness, to shortlist pairs."""
    found = np.zeros(len(left), np.float32)
    for pair in range(len(left)):
        a, b = profiles[left[pair]], profiles[right[pair]]
        i = j = 0
        total, squares_a, squares_b = 0.0, 1e-9, 1e-9
        while i < a["terms"] and j < b["terms"]:
            id_a, id_b = a["ids"][i], b["ids"][j]
            if id_a == id_b:
                total += a["weights"][i] * b["weights"][j] * (0.4 + rarity[left[pair], i])
            i += id_a <= id_b
            j += id_b <= id_a
        for i in range(a["terms"]):
            squares_a += a["weights"][i] ** 2
        for j in range(b["terms"]):
            squares_b += b["weights"][j] ** 2
        vectors = max(dot(a["vector"], b["vector"]) / VECTOR_LENGTH**2, 0.0)
        found[pair] = total / np.sqrt(squares_a * squares_b) + 0.3 * vectors
    return found


@kernel
def pair_features(
    profiles: Profiles, rarity: NDArray[np.float32], collection: int, smaller: Rows, larger: Rows
) -> NDArray[np.float32]:
    """A row of `FEATURES` for each pair."""
    rows = np.zeros((len(smaller), _PAIR + 2 * _SIDE), np.float32)
    # For each side's terms, the share of the other side's stories that have them.
    shares = np.zeros((2, rarity.shape[1]), np.float32)
    for pair in range(len(smaller)):
        a, b, row = profiles[smaller[pair]], profiles[larger[pair]], rows[pair]
        others = max(collection - a["stories"] - b["stories"], 0) + _UNSEEN_STORIES
        shares[:] = 0
        plain = names = places = rare = rare_names = outside = 0.0
        best = second = third = best_name = best_word = 0.0
        best_rarity = best_is_name = best_is_core = 0.0
        shared = shared_names = evidence = common_words = common_names = 0.0
        unusual = unusual_names = best_unusual = unusual_evidence = word_evidence = 0.0
        i = j = 0
        while i < a["terms"] and j < b["terms"]:
            id_a, id_b = a["ids"][i], b["ids"][j]
            if id_a == id_b:
                share_a, share_b = a["counts"][i] / a["stories"], b["counts"][j] / b["stories"]
                shares[0, i], shares[1, j] = share_b, share_a
                product = a["weights"][i] * b["weights"][j]
                name = max(a["names"][i], b["names"][j]) / 255
                rate = max(a["frequencies"][i] - a["counts"][i] - b["counts"][j], 0) / others
                distinct = max(np.log(rate + 0.5 / min(others, _LARGEST_COLLECTION)) / -9, 0.02)
                oddness = min(a["unusual"][i], b["unusual"][j]) / 255
                unusual += product * oddness
                unusual_names += product * oddness * name * (a["kinds"][i] != _PLACE)
                unusual_evidence += share_a * share_b * oddness * distinct
                word_evidence += product * (1 - name) * distinct**2
                plain += product
                names += product * name
                places += product * (a["kinds"][i] == _PLACE)
                rare += product * rarity[smaller[pair], i] ** 2
                rare_names += product * rarity[smaller[pair], i] ** 2 * name
                match = product * distinct**2
                outside += match
                if match > best:
                    best_rarity, best_is_name, best_is_core = distinct, name, share_a * share_b
                    best_unusual = oddness
                third = max(third, min(second, match))
                second = max(second, min(best, match))
                best = max(best, match)
                best_name = max(best_name, match * name)
                best_word = max(best_word, match * (1 - name))
                shared += share_a * share_b
                shared_names += share_a * share_b * name
                evidence += share_a * share_b * distinct**2
                common_words += product * (1 - name) * (1 - distinct)
                common_names += product * name * (1 - distinct)
            i += id_a <= id_b
            j += id_b <= id_a

        norm_a, rare_a, vector_a = _describe(a, rarity[smaller[pair]], shares[0], row[_PAIR:])
        norm_b, rare_b, vector_b = _describe(b, rarity[larger[pair]], shares[1], row[-_SIDE:])
        norms, rare_norms = norm_a * norm_b, rare_a * rare_b
        row[0], row[1], row[2] = _root(plain / norms), _root(names / norms), _root(places / norms)
        row[3], row[4] = _root(rare / rare_norms), _root(rare_names / rare_norms)
        row[5] = dot(a["vector"], b["vector"]) / (vector_a * vector_b)
        row[6], row[7] = _root(outside / norms), _root(best / norms)
        row[8], row[9] = _root(second / norms), _root(third / norms)
        row[10], row[11] = _root(best_name / norms), _root(best_word / norms)
        row[12], row[13], row[14] = best_rarity, best_is_name, best_is_core
        row[15], row[16], row[17] = _root(shared), _root(shared_names), _root(evidence)
        row[18] = common_words / (plain - names + 1e-4)
        row[19] = common_names / (names + 1e-4)
        if not (np.isnan(a["first"]) or np.isnan(b["first"])):
            row[20] = 1
            row[21] = np.log1p(max(a["first"] - b["last"], b["first"] - a["last"], 0.0))
            row[22] = np.log1p(abs(a["middle"] - b["middle"]))
        row[23] = np.log(min(others, _LARGEST_COLLECTION))
        row[24], row[25] = _root(unusual / norms), _root(unusual_names / norms)
        row[26], row[27] = best_unusual, _root(unusual_evidence)
        row[28] = _root(word_evidence / norms)
    return rows


@kernel
def _describe(
    side: np.void,
    rarity: NDArray[np.float32],
    shares: NDArray[np.float32],
    out: NDArray[np.float32],
) -> tuple[float, float, float]:
    """Fill in `OF_EACH_SIDE`. Return the norms of its terms, its rare terms and its vector."""
    squares = rare = names = 1e-9
    covered = names_covered = top = top_covered = lone_name = lone_place = lone_word = 0.0
    places = common_words = common_names = unusual = 0.0
    for at in range(side["terms"]):
        square, name = side["weights"][at] ** 2, side["names"][at] / 255
        is_place, rare_square = side["kinds"][at] == _PLACE, square * rarity[at] ** 2
        squares += square
        unusual += square * side["unusual"][at] / 255
        rare += rare_square
        names += square * name
        places += square * is_place
        covered += square * shares[at]
        names_covered += square * name * shares[at]
        if square > top:
            top, top_covered = square, shares[at]
        lone = rare_square * (1 - shares[at]) ** 2
        lone_name = max(lone_name, lone * name * (not is_place))
        lone_place = max(lone_place, lone * is_place)
        lone_word = max(lone_word, lone * (1 - name))
        common_words += square * (1 - name) * (1 - rarity[at])
        common_names += square * name * (1 - rarity[at])
    vector = _root(float(dot(side["vector"], side["vector"]))) + 1
    out[0], out[1], out[2] = _root(covered / squares), _root(names_covered / names), top_covered
    out[3], out[4] = _root(lone_name / rare), _root(lone_place / rare)
    out[5], out[6], out[7] = _root(lone_word / rare), names / squares, places / squares
    out[8], out[9] = common_words / (squares - names + 1e-4), common_names / (names + 1e-4)
    out[10], out[11], out[12] = _root(top / squares), _root(squares), vector / VECTOR_LENGTH
    out[13], out[14] = side["terms"], np.log(min(side["stories"], 500))
    out[15] = np.log(min(side["articles"] / side["stories"], 50))
    out[16] = 0.0 if np.isnan(side["first"]) else np.log1p(side["last"] - side["first"])
    out[17] = unusual / squares
    return _root(squares), _root(rare), vector


@kernel
def _root(value: float) -> float:
    return float(np.sqrt(np.float32(value)))
