"""Gathers an article's words into terms, and describes each by the traits that weigh it."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.lexicon import (
    BLOCKS,
    MONTH,
    NUMBER,
    PLACE,
    UNKNOWN,
    WEEKDAY,
    WORD,
    YEAR,
    ZIPF_STEPS,
    Lexicon,
    scramble,
)
from samestory.models.fast.words import CAPITAL, DOUBTFUL_PART, LOWER, TRUSTED_PART, UNCASED

TERM = np.dtype(
    [
        ("concept", np.int32),
        ("spelling", np.uint32),
        ("sound", np.uint16),
        ("stem", np.uint16),
        ("rarity", np.uint8),  # out of 255
        ("blur", np.uint8),
        ("kind", np.uint8),
        ("name", np.uint8),  # how surely it is a proper name, out of 255
        ("in_title", np.uint8),
        ("scripts", np.uint8),  # those in which another article could be seen to have it
        ("weight", np.uint8),  # in the whole article, out of 255
        ("lead_weight", np.uint8),  # in its title and opening
    ],
    align=True,
)
# What is known of a term while its article is being read.
MENTION = np.dtype(
    [
        ("first", np.int32),  # its first token
        ("position", np.int32),  # words of the body before its first use there
        ("uses", np.int32),
        ("capitals", np.int32),
        ("lower", np.int32),
    ]
)
TRAITS = 27

_SLOTS = 2048
_STOP_WORD_ZIPF = 6.3
_UNLISTED_ZIPF = 3.5
_UNKNOWN_ZIPF = 2.0
_MONTH_ZIPF = 5.0
_FAMOUS_ZIPF = 3.5
_NOT_IN_BODY = -1
# German, and text in capitals, start more ordinary words than this with a capital.
_TELLING_CAPITALS = 0.18


@kernel
def find_terms(
    tokens: NDArray[np.void],
    title_end: int,
    lexicon: Lexicon,
    terms: NDArray[np.void],
    mentions: NDArray[np.void],
    traits: NDArray[np.float32],
) -> tuple[int, int]:
    """Fill a row of the last three for each distinct term. Return how many, and the language."""
    count = _gather_terms(tokens, title_end, lexicon, terms, mentions)
    language = _language_of(mentions[:count], tokens, lexicon)
    if _name_cities(tokens, language, lexicon):
        count = _gather_terms(tokens, title_end, lexicon, terms, mentions)
    _describe_terms(terms[:count], mentions, tokens, lexicon, language, traits)
    return count, language


@kernel
def _gather_terms(
    tokens: NDArray[np.void],
    title_end: int,
    lexicon: Lexicon,
    terms: NDArray[np.void],
    mentions: NDArray[np.void],
) -> int:
    concept_of, kinds, details = lexicon.concept, lexicon.kind, lexicon.detail
    scripts = lexicon.scripts
    slots = np.full(_SLOTS, -1, np.int16)
    count = position = 0
    for index in range(len(tokens)):
        token, term = tokens[index], terms[count]
        concept = UNKNOWN if token["entry"] == UNKNOWN else concept_of[token["entry"]]
        term["concept"], term["kind"], term["blur"] = concept, token["kind"], token["blur"]
        term["spelling"] = token["spelling"] if token["blur"] else concept
        if concept != UNKNOWN and token["blur"] <= TRUSTED_PART:
            if kinds[concept] == PLACE:
                term["kind"] = PLACE
            elif kinds[concept] == WEEKDAY or (kinds[concept] != WORD and token["blur"] == 0):
                term["kind"], term["spelling"] = kinds[concept], details[concept]
                term["blur"] = BLOCKS

        slot = np.int64(scramble(np.uint64(term["spelling"])) % np.uint64(_SLOTS))
        while slots[slot] >= 0 and not (
            terms[slots[slot]]["spelling"] == term["spelling"]
            and terms[slots[slot]]["kind"] == term["kind"]
        ):
            slot = (slot + 1) % _SLOTS
        in_title = token["start"] < title_end
        if slots[slot] < 0:
            slots[slot] = count
            term["sound"], term["stem"], term["in_title"] = token["sound"], token["stem"], in_title
            term["scripts"] = token["script"] if term["kind"] <= PLACE else 0xFF
            if concept != UNKNOWN and token["blur"] <= TRUSTED_PART:
                term["scripts"] |= scripts[concept]
            mention = mentions[count]
            mention["first"], mention["position"] = index, _NOT_IN_BODY
            mention["uses"] = mention["capitals"] = mention["lower"] = 0
            count += 1
        mention = mentions[slots[slot]]
        mention["uses"] += 1
        # Titles come in every case, so only the body's capitals are believed.
        if not in_title:
            if mention["position"] == _NOT_IN_BODY:
                mention["position"] = position
            mention["capitals"] += token["case"] == CAPITAL
            mention["lower"] += token["case"] == LOWER
            position += 1
    _mark_names(terms[:count], mentions, lexicon.name, lexicon.zipf)
    return count


@kernel
def _mark_names(
    terms: NDArray[np.void],
    mentions: NDArray[np.void],
    names: NDArray[np.uint8],
    zipfs: NDArray[np.uint8],
) -> None:
    ordinary = capitals = 0
    for index in range(len(terms)):
        term, mention = terms[index], mentions[index]
        if term["blur"] == 0 and names[term["concept"]] < 64:
            ordinary += mention["capitals"] + mention["lower"]
            capitals += mention["capitals"]
    capitals_tell = capitals < _TELLING_CAPITALS * ordinary
    for index in range(len(terms)):
        term, mention = terms[index], mentions[index]
        name = 0.7 if term["concept"] == UNKNOWN else names[term["concept"]] / 255
        if term["blur"] == DOUBTFUL_PART:
            name = 0.3 + 0.5 * name
        case = UNCASED
        if mention["capitals"] + mention["lower"]:
            case = CAPITAL if mention["capitals"] > mention["lower"] else LOWER
        # Many languages write the adjective of a well-known place in lower case.
        famous = term["kind"] == PLACE and zipfs[term["concept"]] >= _FAMOUS_ZIPF * ZIPF_STEPS
        if case == LOWER and not famous:
            name *= 0.3
            if term["kind"] == PLACE:
                term["kind"] = WORD
        elif case == CAPITAL and capitals_tell:
            name = 0.6 + 0.4 * name
        if term["kind"] > PLACE:
            name, term["stem"] = 0.0, 0
        term["name"] = round(255 * name)
        if name < 0.45:
            term["sound"] = 0


@kernel
def _language_of(mentions: NDArray[np.void], tokens: NDArray[np.void], lexicon: Lexicon) -> int:
    starts, languages, zipfs = lexicon.usage_starts, lexicon.usage_language, lexicon.usage_zipf
    votes = np.zeros(256, np.int64)
    for mention in mentions:
        token = tokens[mention["first"]]
        if token["blur"] == 0:
            for usage in range(starts[token["entry"]], starts[token["entry"] + 1]):
                votes[languages[usage]] += max(0, zipfs[usage] - 3 * ZIPF_STEPS)
    language = 0
    for other in range(len(votes)):
        if votes[other] > votes[language]:
            language = other
    return language


@kernel
def _name_cities(tokens: NDArray[np.void], language: int, lexicon: Lexicon) -> bool:
    """Take each word for its city, unless this language has such a word. Return whether any was."""
    starts, languages = lexicon.usage_starts, lexicon.usage_language
    named = False
    for token in tokens:
        city = token["city"]
        if city == UNKNOWN:
            continue
        is_word = False
        for usage in range(starts[city], starts[city + 1]):
            is_word |= languages[usage] == language
        if not is_word:
            token["entry"], token["blur"], named = city, 0, True
    return named


@kernel
def _describe_terms(
    terms: NDArray[np.void],
    mentions: NDArray[np.void],
    tokens: NDArray[np.void],
    lexicon: Lexicon,
    language: int,
    traits: NDArray[np.float32],
) -> None:
    """A term's log weight is linear in its traits. The first trait is 0 for a stop word."""
    starts, languages, zipfs = lexicon.usage_starts, lexicon.usage_language, lexicon.usage_zipf
    concept_zipfs, saliences, currencies = lexicon.zipf, lexicon.salience, lexicon.currency
    for index in range(len(terms)):
        term, mention, row = terms[index], mentions[index], traits[index]
        entry = tokens[mention["first"]]["entry"]
        zipf = concept_zipf = _UNKNOWN_ZIPF
        salience = currency = 0.0
        if entry != UNKNOWN and term["blur"] != DOUBTFUL_PART:
            concept_zipf = concept_zipfs[term["concept"]] / ZIPF_STEPS
            salience = saliences[term["concept"]] / 32
            currency = currencies[term["concept"]] / 32
            zipf = min(concept_zipf, _UNLISTED_ZIPF)
            for usage in range(starts[entry], starts[entry + 1]):
                if languages[usage] == language:
                    zipf = zipfs[usage] / ZIPF_STEPS
        if term["kind"] in (NUMBER, YEAR):
            zipf = concept_zipf = 6.0 - np.log10(1.0 + min(term["spelling"], 999))
            salience = currency = 0.0
        elif term["kind"] == MONTH and entry == UNKNOWN:
            zipf = concept_zipf = _MONTH_ZIPF
        term["rarity"] = round(
            255 * min(1.0, max(0.0, (4.5 - max(zipf, concept_zipf)) / 2.5 - currency / 4))
        )
        name, uses = term["name"] / 255, np.log(np.float32(mention["uses"]))
        in_body = mention["position"] != _NOT_IN_BODY
        depth = np.log(np.float32(1 + max(mention["position"], 0) / 12))
        # A few words do not tell their language, and `war` is a stop word only in German.
        is_kept = term["kind"] == PLACE or (len(terms) < 5 and concept_zipf < _STOP_WORD_ZIPF - 0.5)
        row[0] = is_kept or max(zipf, concept_zipf) < _STOP_WORD_ZIPF
        row[1] = salience
        row[2], row[3], row[4] = zipf - 4, max(zipf - 4, 0), max(zipf - 5, 0)
        row[5], row[6] = concept_zipf - 4, max(concept_zipf - 4, 0)
        row[7] = max(concept_zipf - 5, 0)
        row[8], row[9], row[10] = name, uses, uses * name
        row[11], row[12] = mention["uses"] > 1, term["in_title"]
        row[13], row[14] = term["in_title"] and in_body, depth
        row[15], row[16] = depth * name, min(depth, 1.2)
        row[17], row[18] = term["kind"] == PLACE, term["kind"] == NUMBER
        row[19], row[20] = term["kind"] == YEAR, term["kind"] == MONTH
        row[21] = term["kind"] == WORD and term["blur"] >= DOUBTFUL_PART
        row[22] = term["blur"] == TRUSTED_PART
        row[23] = term["in_title"] * name
        row[24], row[25], row[26] = currency, max(currency - 2, 0), currency * name
    if not traits[: len(terms), 0].any():
        traits[: len(terms), 0] = 1  # stop words are all that there is to go by


@kernel
def sign_block(term: np.void, signs: NDArray[np.uint64], block: int) -> np.uint64:
    """One block of a term's vector. What the lexicon does not know is drawn from the spelling,
    so that an unknown name or a number matches itself and nothing else."""
    if block < BLOCKS - term["blur"]:
        return signs[term["concept"], block]  # type: ignore[no-any-return]
    seed = (np.int64(term["spelling"]) * 8 + term["kind"]) * BLOCKS + block + 1
    return scramble(np.uint64(seed) * np.uint64(0x9E3779B97F4A7C15))
