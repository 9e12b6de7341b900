"""Builds the lexicon from a vocabulary and its vectors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import simplemma
from numpy.typing import NDArray

from samestory.models.fast.alphabet import code_points
from samestory.models.fast.lexicon import (
    ACRONYM_MARK,
    BUCKET_BITS,
    FULL_REACH,
    PLACE,
    TAIL_BITS,
    WEEKDAY,
    WORD,
    ZIPF_STEPS,
    Lexicon,
    offsets,
    word_key,
)
from samestory.models.vectors import Vectors
from samestory.training.fast.alphabet import build_alphabet, is_entry
from samestory.training.fast.concepts import (
    Concepts,
    merge_translations,
    probe,
    remove_language,
    to_signs,
)
from samestory.training.fast.gazetteer import Place, calendar_translations, counted_words
from samestory.training.fast.kept_vectors import kept_concepts
from samestory.training.fast.places import add_aliases, are_sure_places, find_places
from samestory.training.fast.triggers import mark_triggers
from samestory.training.fast.vocabulary import Vocabulary

_PIVOT_FROM, _NAMES_PIVOT_FROM = 0.6, 0.75
_UNLISTED_ZIPF = 2.5
_FAMOUS_PHRASE_ZIPF = 4.4
# In capitals these are no pronouns or articles. Each takes the concept of another spelling.
_ACRONYMS = {"who": "世界卫生组织", "un": "联合国"}


def find_concepts(
    vocabulary: Vocabulary,
    places: dict[str, Place],
    source: NDArray[np.float16] | Path,
    rng: np.random.Generator,
) -> Concepts:
    """From a vector for each of the vocabulary's words, or from an earlier model's folder."""
    english, in_english, commonness = _commonness(vocabulary, places)
    if isinstance(source, Path):
        keys = _keys(list(vocabulary.spellings))
        people = np.array(
            [places[w].population if w in places else 0 for w in vocabulary.spellings]
        )
        return kept_concepts(source, keys, english, in_english, commonness, people, rng)
    capital = np.array([spelling[0].isupper() for spelling in vocabulary.spellings.values()])
    vectors = remove_language(source, english & (in_english > 0), rng)
    return merge_translations(vectors, english, in_english, capital)


def _commonness(
    vocabulary: Vocabulary, places: dict[str, Place]
) -> tuple[NDArray[np.bool_], Vectors, Vectors]:
    """By word: whether it counts as English, its frequency there, and its highest anywhere."""
    words, highest = list(vocabulary.spellings), vocabulary.highest_zipf
    commonness = np.array([highest.get(word, _UNLISTED_ZIPF) for word in words], np.float32)
    in_english = np.array([vocabulary.zipf["en"].get(word, 0) for word in words], np.float32)
    # Word lists have no phrases, and New York must draw its translations like any English word.
    phrases = [w in places and " " in w and places[w].population > 1_000_000 for w in words]
    in_english[phrases] = _FAMOUS_PHRASE_ZIPF
    capital = np.array([spelling[0].isupper() for spelling in vocabulary.spellings.values()])
    # English lists hold other languages' common words too. Names belong to every language.
    english = (in_english > 0) & ((in_english > commonness - 1.3) | (in_english > 4) | capital)
    english |= np.array([word in places for word in words]) & (commonness < 4)
    return english | are_sure_places(words, places), in_english, commonness


def build_lexicon(
    vocabulary: Vocabulary,
    places: dict[str, Place],
    concepts: Concepts,
    translated_names: Iterable[tuple[str, str]],
    rng: np.random.Generator,
) -> Lexicon:
    words, highest = list(vocabulary.spellings), vocabulary.highest_zipf
    english, in_english, commonness = _commonness(vocabulary, places)
    concept_of = dict(zip(words, concepts.of_word.tolist(), strict=True))
    heads = [words[word] for word in concepts.head_word]
    lemmas = {
        word: simplemma.lemmatize(word, lang="en").lower()
        for word, is_english in zip(words, english, strict=True)
        if is_english
    }
    name = _name_likelihood(concepts, heads, vocabulary)
    atlas = find_places(concepts, heads, places, highest, name)
    name[atlas.is_place] = 1
    kind, detail = np.where(atlas.is_place, PLACE, WORD).astype(np.uint8), atlas.countries()
    _add_translated_names(concept_of, concepts, translated_names, name, vocabulary, lemmas)
    add_aliases(concept_of, concepts, atlas, name, places, vocabulary, lemmas)
    _mark_counted_words(concept_of, concepts, kind, detail, vocabulary)
    for letters, same in _ACRONYMS.items():
        if same in concept_of:
            concept_of[letters + chr(ACRONYM_MARK)] = concept_of[same]
    # Cologne has joined Köln, and the words that had joined Cologne follow it.
    moved = np.array([concept_of[word] for word in heads])
    concept_of = {word: int(moved[concept]) for word, concept in concept_of.items()}
    near = _pivots(concepts, heads, lemmas, concept_of, name)
    near = moved[np.where(atlas.is_place & (concepts.reach == 1), np.arange(len(near)), near)]
    pivot = near[near].astype(np.int32)
    trigger_of, triggers = mark_triggers(words, concepts, lemmas, name)

    zipf = np.where(english, in_english, commonness)[concepts.head_word].clip(2, None)
    blend = np.clip((concepts.reach - 0.35) / 0.35, 0, 1)
    zipf = (1 - blend) * zipf + blend * zipf[concepts.nearest_english]
    filed, keys = _in_order_of_keys(concept_of)
    named = [word for word in places if word in concept_of and atlas.is_place[concept_of[word]]]
    spellings = _english_spellings(
        concept_of, pivot, dict.fromkeys([*named, *lemmas]), name, vocabulary
    )
    return Lexicon(
        offsets(np.bincount(keys >> TAIL_BITS, minlength=1 << BUCKET_BITS)).astype(np.int32),
        keys.astype(np.uint16),
        np.array([concept_of[word] for word in filed], np.int32),
        *_usage(filed, vocabulary),
        np.array([trigger_of.get(word, 0) for word in filed], np.uint8),
        triggers,
        signs=to_signs(concepts.vectors, rng) if concepts.signs is None else concepts.signs,
        kind=kind,
        detail=detail,
        name=(np.round(15 * name) * 17).astype(np.uint8),
        zipf=np.round(ZIPF_STEPS * zipf).astype(np.uint8),
        salience=np.zeros(len(heads), np.int8),
        currency=np.zeros(len(heads), np.uint8),
        reach=np.round(FULL_REACH * concepts.reach.clip(0, 1)).astype(np.uint8),
        pivot=pivot,
        scripts=_scripts(concept_of, pivot),
        extent=atlas.extents(),
        point_starts=(located := atlas.points())[0],
        points=located[1],
        english_starts=offsets(np.array(list(map(len, spellings)))).astype(np.int32),
        english=np.frombuffer(b"".join(spellings), np.uint8).copy(),
        fidelity=np.zeros(256, np.uint8),
    )


def _name_likelihood(concepts: Concepts, heads: list[str], vocabulary: Vocabulary) -> Vectors:
    capitalised = vocabulary.capitalised
    seen = [row for row, word in enumerate(heads) if word in capitalised]
    shares = np.array([capitalised[heads[row]] for row in seen])
    # A word that the encoder hardly knows looks like a name, so the probe is told its reach.
    clues = np.column_stack([concepts.vectors, concepts.reach, concepts.reach == 1])
    name = probe(clues, seen, list(shares > 0.8))
    foreign_lower_case = [
        vocabulary.spellings[word].islower() and word not in vocabulary.zipf["en"] for word in heads
    ]
    name[foreign_lower_case] *= 0.5
    # One Chinese character is a piece of many words, and seldom a name by itself.
    name[[len(word) == 1 for word in heads]] *= 0.4
    name[seen] = 0.25 * name[seen] + 0.75 * shares**2
    return name


def _add_translated_names(
    concept_of: dict[str, int],
    concepts: Concepts,
    names: Iterable[tuple[str, str]],
    name: Vectors,
    vocabulary: Vocabulary,
    english: dict[str, str],
) -> None:
    """Point a name in another script to the commonest of its English spellings."""
    zipf, best = vocabulary.zipf["en"], dict[str, str]()
    for foreign, spelling in names:
        own = concept_of.get(foreign, -1)
        if (
            spelling not in concept_of
            and is_entry(spelling, 1)
            and own >= 0
            and concepts.reach[own] < 0.8
        ):
            # English word lists lack it, so the English spelling joins the foreign one.
            if name[own] > 0.5 or vocabulary.highest_zipf.get(foreign, 0) < 3.7:
                concept_of[spelling], english[spelling] = own, spelling
                name[own] = max(name[own], 0.8)
                vocabulary.spellings[spelling] = spelling.title()
        elif spelling not in english:
            # 台积电 or 习近平 is one word, and stands for the rarest name in its English form.
            parts = [p for p in spelling.split() if p in english and name[concept_of[p]] > 0.6]
            is_whole = len(parts) > 0 and all(part in english for part in spelling.split())
            spelling = min(parts, key=lambda part: zipf.get(part, 0)) if is_whole else ""
        is_name = spelling in english and (
            name[concept_of[spelling]] > 0.4 or zipf.get(spelling, 0) < 2.8
        )
        if is_name and (foreign not in best or zipf.get(spelling, 0) > zipf.get(best[foreign], 0)):
            best[foreign] = spelling
    for foreign, spelling in best.items():
        own, concept = concept_of.get(foreign, -1), concept_of[spelling]
        # Where the encoder knows the word well, it is right more often than the list.
        is_sure = own >= 0 and concepts.reach[own] > 0.8
        how_common = vocabulary.highest_zipf.get(foreign, 0)
        is_word = own >= 0 and name[own] < 0.5 and how_common > 3.5
        if not (is_sure or (is_word and not concepts.agree(own, concept))):
            concept_of[foreign] = concept


def _pivots(
    concepts: Concepts,
    heads: Sequence[str],
    lemmas: dict[str, str],
    concept_of: dict[str, int],
    name: Vectors,
) -> NDArray[np.int64]:
    own = np.arange(len(heads))
    lemma = np.array([concept_of.get(lemmas.get(word, ""), row) for row, word in enumerate(heads)])
    # Reuters is no plural, and the news is not new.
    alike = concepts.as_cosines(np.vecdot(concepts.vectors, concepts.vectors[lemma])) > 0.45
    lemma = np.where(alike & (name < 0.6), lemma, own)
    is_near = concepts.reach > np.where(name < 0.5, _PIVOT_FROM, _NAMES_PIVOT_FROM)
    return np.asarray(lemma[np.where(is_near, concepts.nearest_english, own)])


def _english_spellings(
    concept_of: dict[str, int],
    pivot: NDArray[np.int32],
    english: Iterable[str],
    name: Vectors,
    vocabulary: Vocabulary,
) -> list[bytes]:
    """For each concept that is a pivot, the commonest English word that points to it."""
    spellings, zipf = [b""] * len(pivot), vocabulary.zipf["en"]
    for word in sorted(english, key=lambda word: zipf.get(word, 3.0 * (" " in word))):
        concept, written = concept_of[word], vocabulary.spellings[word]
        if pivot[concept] == concept:
            if name[concept] < 0.5 and not written.isupper():
                written = written.lower()
            elif name[concept] > 0.6 and written.islower():
                written = written.title()
            spellings[concept] = written.encode()
    return spellings


def _scripts(concept_of: dict[str, int], pivot: NDArray[np.int32]) -> NDArray[np.uint8]:
    firsts = code_points("".join(word[0] for word in concept_of))
    scripts = np.zeros(len(pivot), np.uint8)
    np.bitwise_or.at(scripts, pivot[list(concept_of.values())], build_alphabet().script[firsts])
    return scripts[pivot]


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
    listed = {}
    for word, in_english in calendar_translations(vocabulary.zipf):
        own, concept = concept_of.get(word), concept_of.get(in_english)
        if own is not None and concept is not None and concepts.agree(own, concept):
            listed[word] = concept
    # The encoder takes one month for another, so an inflected name follows its listed form.
    for word, own in concept_of.items():
        if kind[own] >= WEEKDAY and word not in listed:
            stems = (word[:size] for size in range(len(word) - 1, 3, -1))
            concept_of[word] = next((listed[stem] for stem in stems if stem in listed), own)
    concept_of |= listed


def _keys(words: Sequence[str]) -> NDArray[np.int64]:
    letters = code_points("".join(words)).astype(np.uint16)
    ends = offsets(np.array([len(word) for word in words])).tolist()
    return np.array([word_key(letters, start, end) for start, end in pairwise(ends)])


def _in_order_of_keys(concept_of: dict[str, int]) -> tuple[list[str], NDArray[np.int64]]:
    words = sorted(concept_of)
    keys, order = np.unique(_keys(words), return_index=True)
    return [words[row] for row in order], keys


def _usage(
    words: Sequence[str], vocabulary: Vocabulary
) -> tuple[NDArray[np.int32], NDArray[np.uint8], NDArray[np.uint8]]:
    usage: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for language, frequencies in enumerate(vocabulary.zipf.values()):
        for word, zipf in frequencies.items():
            usage[word].append((language, round(ZIPF_STEPS * zipf / 2) * 2))
    numbers = {language: number for number, language in enumerate(vocabulary.zipf)}
    for word, languages in vocabulary.words_in_languages.items():
        usage[word] = [(numbers[language], 0) for language in sorted(languages)]
    usages = np.array([entry for word in words for entry in usage[word]], np.uint8)
    return (
        offsets(np.array([len(usage[word]) for word in words])).astype(np.int32),
        usages[:, 0].copy(),
        usages[:, 1].copy(),
    )
