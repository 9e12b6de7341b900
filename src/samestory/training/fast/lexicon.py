"""Builds the lexicon from a vocabulary and its vectors."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from samestory.models.fast.alphabet import code_points
from samestory.models.fast.lexicon import (
    ACRONYM_MARK,
    BUCKET_BITS,
    CITY_MARK,
    FULL_REACH,
    PLACE,
    TAIL_BITS,
    WORD,
    ZIPF_STEPS,
    Lexicon,
    offsets,
    word_key,
)
from samestory.models.vectors import Vectors
from samestory.training.fast.concepts import (
    Concepts,
    merge_translations,
    nearest,
    remove_language,
    to_signs,
)
from samestory.training.fast.gazetteer import Place, calendar_translations, counted_words
from samestory.training.fast.vocabulary import Vocabulary

_UNLISTED_ZIPF = 2.5
_FAMOUS_PHRASE_ZIPF = 4.4
# In capitals these are no pronouns or articles. Each takes the concept of another spelling.
_ACRONYMS = {"who": "世界卫生组织", "un": "联合国"}


def build_lexicon(
    vocabulary: Vocabulary,
    places: dict[str, Place],
    raw_vectors: NDArray[np.float16],
    rng: np.random.Generator,
) -> Lexicon:
    """`raw_vectors` has a row for each of the vocabulary's words, in order."""
    words = list(vocabulary.spellings)
    highest: dict[str, float] = {}
    for frequencies in vocabulary.zipf.values():
        highest.update((w, z) for w, z in frequencies.items() if z > highest.get(w, 0))
    commonness = np.array([highest.get(word, _UNLISTED_ZIPF) for word in words], np.float32)
    in_english = np.array([vocabulary.zipf["en"].get(word, 0) for word in words], np.float32)
    # Word lists have no phrases, and New York must draw its translations like any English word.
    phrases = [w in places and " " in w and places[w].population > 1_000_000 for w in words]
    in_english[phrases] = _FAMOUS_PHRASE_ZIPF
    capital = np.array([spelling[0].isupper() for spelling in vocabulary.spellings.values()])
    # English lists hold other languages' common words too. Names belong to every language.
    english = (in_english > 0) & ((in_english > commonness - 1.3) | (in_english > 4) | capital)
    english |= np.array([word in places for word in words]) & (commonness < 4)
    english |= _are_sure_places(words, places)

    vectors = remove_language(raw_vectors, english & (in_english > 0), rng)
    concepts = merge_translations(vectors, english, in_english, capital)
    concept_of = dict(zip(words, concepts.of_word.tolist(), strict=True))
    heads = [words[word] for word in concepts.head_word]
    name = _name_likelihood(concepts, heads, vocabulary)
    kind, detail = _mark_places(concepts, heads, places, highest, name)
    _add_aliases(concept_of, concepts, kind, name, places, highest)
    _mark_counted_words(concept_of, concepts, kind, detail, vocabulary)
    for letters, same in _ACRONYMS.items():
        if same in concept_of:
            concept_of[letters + chr(ACRONYM_MARK)] = concept_of[same]

    zipf = np.where(english, in_english, commonness)[concepts.head_word].clip(2, None)
    blend = np.clip((concepts.reach - 0.35) / 0.35, 0, 1)
    zipf = (1 - blend) * zipf + blend * zipf[concepts.nearest_english]
    return Lexicon(
        *_file_words(concept_of, vocabulary),
        signs=to_signs(concepts.vectors, rng),
        kind=kind,
        detail=detail,
        name=(np.round(15 * np.where(kind == PLACE, 1, name)) * 17).astype(np.uint8),
        zipf=np.round(ZIPF_STEPS * zipf).astype(np.uint8),
        salience=np.zeros(len(heads), np.int8),
        currency=np.zeros(len(heads), np.uint8),
        fidelity=np.zeros(256, np.uint8),
        reach=np.round(FULL_REACH * concepts.reach.clip(0, 1)).astype(np.uint8),
    )


def _are_sure_places(words: list[str], places: dict[str, Place]) -> NDArray[np.bool_]:
    return np.array([word in places and places[word].is_sure for word in words])


def _probe(vectors: Vectors, rows: list[int], labels: list[bool]) -> Vectors:
    """What a few labelled English concepts say of all concepts, in every language."""
    model = LogisticRegression(C=10, max_iter=300).fit(vectors[rows], labels)
    likelihood: Vectors = model.predict_proba(vectors)[:, 1].astype(np.float32)
    return likelihood


def _name_likelihood(concepts: Concepts, heads: list[str], vocabulary: Vocabulary) -> Vectors:
    capitalised = vocabulary.capitalised
    seen = [row for row, word in enumerate(heads) if word in capitalised]
    shares = np.array([capitalised[heads[row]] for row in seen])
    # A word that the encoder hardly knows looks like a name, so the probe is told its reach.
    clues = np.column_stack([concepts.vectors, concepts.reach, concepts.reach == 1])
    name = _probe(clues, seen, list(shares > 0.8))
    foreign_lower_case = [
        vocabulary.spellings[word].islower() and word not in vocabulary.zipf["en"] for word in heads
    ]
    name[foreign_lower_case] *= 0.5
    # One Chinese character is a piece of many words, and seldom a name by itself.
    name[[len(word) == 1 for word in heads]] *= 0.4
    name[seen] = 0.25 * name[seen] + 0.75 * shares**2
    return name


def _mark_places(
    concepts: Concepts,
    heads: list[str],
    places: dict[str, Place],
    highest: dict[str, float],
    name: Vectors,
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    population = np.array([places[word].population if word in places else 0 for word in heads])
    zipf = np.array([highest.get(word, 0) for word in heads])
    examples = np.flatnonzero(
        (concepts.reach == 1) & (zipf > 0) & ((population > 80_000) | (population == 0))
    )
    placelike = _probe(concepts.vectors, list(examples), list(population[examples] > 0))
    # Many a town is also a surname or a common word: Clinton, Nice, Reading.
    listed = (population > 0) & (
        (population > 2_000_000)
        | _are_sure_places(heads, places)
        | np.array([" " in word for word in heads])
        | ((placelike > 0.15) & (name > 0.5))
        | ((zipf == 0) & (name > 0.3))
    )
    country = np.zeros(len(heads), np.uint8)
    country[listed] = [places[heads[row]].country for row in np.flatnonzero(listed)]
    # Inflections and adjectives (Peruvian) take the country of the place that they are near.
    famous = np.flatnonzero(listed & (population > np.where(zipf > 0, 100_000, 1_000_000)))
    cosines, rows = nearest(concepts.vectors, concepts.vectors[famous], 1)
    renowned = population[famous[rows[:, 0]]] > 2_000_000
    derived = ~listed & (cosines[:, 0] > np.where(renowned, 0.62, 0.75)) & (name > 0.5)
    country[derived] = country[famous[rows[derived, 0]]]
    is_place = listed | derived | ((placelike > 0.7) & (name > 0.7) & (zipf >= 3))
    return np.where(is_place, PLACE, WORD).astype(np.uint8), country


def _add_aliases(
    concept_of: dict[str, int],
    concepts: Concepts,
    kind: NDArray[np.uint8],
    name: Vectors,
    places: dict[str, Place],
    highest: dict[str, float],
) -> None:
    taken: set[str] = set()
    for word, place in sorted(
        places.items(), key=lambda item: (-item[1].population, not item[1].is_sure)
    ):
        concept = concept_of.get(word)
        if concept is None or kind[concept] != PLACE:
            continue
        for alias in set(place.aliases) - taken - places.keys():
            taken.add(alias)
            own = concept_of.get(alias, concept)
            # Metro is a city, and its Russian spelling is no more a name than its English one.
            is_word = word.endswith(chr(CITY_MARK)) and name[own] < 0.5
            if alias not in highest or (_agree(concepts, own, concept) and not is_word):
                concept_of[alias] = concept


def _mark_counted_words(
    concept_of: dict[str, int],
    concepts: Concepts,
    kind: NDArray[np.uint8],
    detail: NDArray[np.uint8],
    vocabulary: Vocabulary,
) -> None:
    for word, (its_kind, value) in counted_words().items():
        if word in concept_of:
            near = (concepts.nearest_english == concept_of[word]) & (concepts.reach > 0.6)
            kind[near], detail[near] = its_kind, value
    for word, in_english in calendar_translations(vocabulary.zipf):
        known = word in concept_of and in_english in concept_of
        if known and _agree(concepts, concept_of[word], concept_of[in_english]):
            concept_of[word] = concept_of[in_english]


def _agree(concepts: Concepts, one: int, other: int) -> bool:
    """Whether the encoder finds a listed translation plausible. It guards against homographs."""
    return bool(concepts.vectors[one] @ concepts.vectors[other] > 0.35)


def _file_words(
    concept_of: dict[str, int], vocabulary: Vocabulary
) -> tuple[
    NDArray[np.int32],
    NDArray[np.uint16],
    NDArray[np.int32],
    NDArray[np.int32],
    NDArray[np.uint8],
    NDArray[np.uint8],
]:
    """The lexicon's fields by word, in the order of the words' keys."""
    words = sorted(concept_of)
    letters = code_points("".join(words)).astype(np.uint16)
    ends = offsets(np.array([len(word) for word in words]))
    keys = np.array([word_key(letters, ends[i], ends[i + 1]) for i in range(len(words))])
    keys, order = np.unique(keys, return_index=True)
    words = [words[row] for row in order]

    usage: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for language, frequencies in enumerate(vocabulary.zipf.values()):
        for word, zipf in frequencies.items():
            usage[word].append((language, round(ZIPF_STEPS * zipf / 2) * 2))
    numbers = {language: number for number, language in enumerate(vocabulary.zipf)}
    for word, languages in vocabulary.words_in_languages.items():
        usage[word] = [(numbers[language], 0) for language in sorted(languages)]
    usages = np.array([entry for word in words for entry in usage[word]], np.uint8)
    return (
        offsets(np.bincount(keys >> TAIL_BITS, minlength=1 << BUCKET_BITS)).astype(np.int32),
        keys.astype(np.uint16),
        np.array([concept_of[word] for word in words], np.int32),
        offsets(np.array([len(usage[word]) for word in words])).astype(np.int32),
        usages[:, 0].copy(),
        usages[:, 1].copy(),
    )
