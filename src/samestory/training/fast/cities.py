"""Tells the names of large cities from the words that are spelt like them."""

import math
from dataclasses import replace

from samestory.models.fast.lexicon import CITY_MARK, TOWN
from samestory.training.fast.gazetteer import Place
from samestory.training.fast.vocabulary import Vocabulary

_LEAST_POPULATION = 100_000
# A city of a million has a Zipf frequency of up to 3.2 abroad, and more at home.
_ZIPF_OF_A_MILLION, _LEAST_ZIPF_OF_A_WORD = 3.2, 2.8
_MORE_AT_HOME, _MORE_AT_HOME_WITH_A_CAPITAL = 1.0, 2.0


def settle_cities(vocabulary: Vocabulary, places: dict[str, Place]) -> None:
    """A name that is commoner in a language than its city explains is a word of that language.

    Word lists are in lower case, and the encoder makes little of `kharkiv`. So a name that is no
    word gets its capital back, and one that is a word somewhere gets a second, marked entry.
    """
    for word, place in list(places.items()):
        is_city = place.extent == TOWN and place.population >= _LEAST_POPULATION
        if not is_city or word not in vocabulary.spellings:
            continue
        has_capital = not vocabulary.spellings[word].islower()
        as_word = {
            language
            for language, zipf in vocabulary.zipf.items()
            if zipf.get(word, 0) > _most_zipf(place, language, has_capital)
        }
        if has_capital and "en" in as_word:
            continue  # London or Kennedy: its vector will tell
        if as_word:
            word += chr(CITY_MARK)
            vocabulary.words_in_languages[word] = as_word
        vocabulary.spellings[word], places[word] = place.name, replace(place, is_sure=True)


def _most_zipf(place: Place, language: str, has_capital: bool) -> float:
    abroad = max(_ZIPF_OF_A_MILLION + math.log10(place.population / 1e6), _LEAST_ZIPF_OF_A_WORD)
    # English is official in many countries, and its word list is that of none of them.
    if language == "en" or language not in place.languages:
        return abroad
    return abroad + (_MORE_AT_HOME_WITH_A_CAPITAL if has_capital else _MORE_AT_HOME)
