"""Finds the concepts that are places, where they lie, and the other words that name them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from samestory.models.fast.lexicon import COUNTRY, POINT, offsets
from samestory.models.vectors import Vectors
from samestory.training.fast.alphabet import script_of
from samestory.training.fast.concepts import Concepts, nearest, probe
from samestory.training.fast.gazetteer import Place
from samestory.training.fast.vocabulary import Vocabulary

_ADJECTIVE_ENDINGS = ("n", "sh", "se", "ne", "ch", "i", "ic", "k", "s", "t")
_COMMON_ZIPF = 3.9
_OF_OTHER_SCRIPTS = ("ar", "el", "fa", "he", "hi", "ja", "ko", "ru", "uk", "zh")
_SHORTEST_STEM, _LONGEST_ENDING = 4, 4


@dataclass
class Atlas:
    """By concept."""

    is_place: NDArray[np.bool_]
    places: list[Place | None]
    """The place that it names or may name, or that it derives from, as Peruvian does."""

    def countries(self) -> NDArray[np.uint8]:
        found = np.array([place.country if place else 0 for place in self.places], np.uint8)
        return np.asarray(found * self.is_place)

    def extents(self) -> NDArray[np.uint8]:
        return np.array([place.extent if place else 0 for place in self.places], np.uint8)

    def points(self) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        found = [place.points if place else [] for place in self.places]
        starts = offsets(np.array([len(points) for points in found])).astype(np.int32)
        flat = np.array([point for points in found for point in points], np.float32)
        # To within a kilometre, which compresses.
        return starts, (np.round(flat * 4096) / 4096).view(POINT).ravel()


def are_sure_places(words: Sequence[str], places: dict[str, Place]) -> NDArray[np.bool_]:
    return np.array([word in places and places[word].is_sure for word in words])


def find_places(
    concepts: Concepts,
    heads: Sequence[str],
    places: dict[str, Place],
    highest: dict[str, float],
    name: Vectors,
) -> Atlas:
    population = np.array([places[word].population if word in places else 0 for word in heads])
    zipf = np.array([highest.get(word, 0) for word in heads])
    examples = np.flatnonzero(
        (concepts.reach == 1) & (zipf > 0) & ((population > 80_000) | (population == 0))
    )
    placelike = probe(concepts.vectors, list(examples), list(population[examples] > 0))
    # Many a town is also a surname or a common word: Clinton, Nice, Reading.
    is_country = np.array([word in places and places[word].extent == COUNTRY for word in heads])
    listed = (population > 0) & (
        is_country
        | ((population > 2_000_000) & (name > 0.3))
        | are_sure_places(heads, places)
        | np.array([" " in word for word in heads])
        | ((placelike > 0.15) & (name > 0.5) & ((population > 50_000) | (zipf < 3.8)))
        | ((zipf == 0) & ((name > 0.3) | (population > 50_000)))
    )
    possible = listed | (name > 0.5) | (population > 50_000)
    found = [
        places.get(word) if maybe else None for word, maybe in zip(heads, possible, strict=True)
    ]

    # Inflections and adjectives (Peruvian) take the place that they are near.
    famous = np.flatnonzero(listed & (population > np.where(zipf > 0, 100_000, 1_000_000)))
    asked = np.flatnonzero(~listed & (name > 0.5) & (population == 0))
    products, rows = nearest(concepts.vectors[asked], concepts.vectors[famous], 1)
    sources, cosines = famous[rows[:, 0]].tolist(), concepts.as_cosines(products[:, 0])
    is_place = listed | ((placelike > 0.7) & (name > 0.7) & (zipf >= 3))
    for row, source, cosine in zip(asked.tolist(), sources, cosines, strict=True):
        is_english = concepts.reach[row] == 1 and heads[row].isascii()
        if is_english and is_country[source] and not heads[row].endswith(_ADJECTIVE_ENDINGS):
            continue  # Angela is no Angolan
        if cosine > (0.65 if population[source] > 2_000_000 else 0.75):
            is_place[row] = True
            # Towns lie near each other among the vectors, so a town's name must look alike too.
            starts = {anyascii(heads[concept])[:4].lower() for concept in (row, source)}
            if is_country[source] or len(starts) == 1:
                found[row] = found[source]
    return Atlas(is_place, found)


def add_aliases(
    concept_of: dict[str, int],
    concepts: Concepts,
    atlas: Atlas,
    name: Vectors,
    places: dict[str, Place],
    vocabulary: Vocabulary,
    english: Container[str],
) -> None:
    """Point the other spellings of each place, and their inflections, to its concept."""
    taken: dict[str, int] = {}
    highest = vocabulary.highest_zipf
    widespread = [vocabulary.zipf[language] for language in _OF_OTHER_SCRIPTS]

    def is_common(word: str) -> bool:
        return any(zipf.get(word, 0) > _COMMON_ZIPF for zipf in widespread)

    for word, place in sorted(places.items(), key=lambda i: (-i[1].population, not i[1].is_sure)):
        concept = concept_of.get(word)
        if concept is None or not atlas.is_place[concept]:
            continue
        taken.setdefault(word, concept)
        for alias in (a for a in place.aliases if a not in taken and a not in places):
            own = concept_of.get(alias, concept)
            # Metro is a city, and its Russian spelling is no more a name than its English one.
            is_word = name[own] < 0.5 and is_common(alias)
            is_rare = highest.get(alias, 0) < (_COMMON_ZIPF if place.population > 200_000 else 1)
            is_rare |= place.population > 1_000_000 and not alias.isascii() and not is_common(alias)
            is_likely = place.population > 100_000 or not is_common(alias)
            if not is_word and (is_rare or (is_likely and concepts.agree(own, concept))):
                taken[alias] = concept
        for alias in (a for a in place.latin_aliases if a not in taken and a not in places):
            own = concept_of.get(alias, -1)
            is_likely = own >= 0 and place.population > 200_000 and alias not in word.split()
            if is_likely and name[own] > 0.5 and concepts.agree(own, concept, 0.6):
                taken[alias] = concept
    large = {w: c for w, c in taken.items() if (p := atlas.places[c]) and p.population > 50_000}
    stems = {w[:-1]: c for w, c in large.items() if anyascii(w[-1]) in "aeiouya'"} | large
    for word, own in concept_of.items():
        if word in taken or word in places or (word in english and word.isascii()):
            continue
        sizes = range(len(word) - 1, max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING) - 1, -1)
        stem = next((word[:size] for size in sizes if word[:size] in stems), None)
        if stem and (found := atlas.places[stems[stem]]):
            is_plain = (
                found.population > 1_000_000 and len(stem) >= 5 and len(word) - len(stem) <= 2
            )
            is_plain &= script_of(word[0]) == "CYRILLIC" and stem in large and not is_common(word)
            if is_plain or (name[own] > 0.3 and concepts.agree(own, stems[stem], 0.4)):
                taken[word] = stems[stem]
    concept_of |= taken
