"""Marks the lexicon's trigger words, from the lists in `triggers.toml`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

import babel
import numpy as np
import wordfreq
from numpy.typing import NDArray

from samestory.models.fast import lexicon as tables
from samestory.models.fast.facts import QUARTERS
from samestory.training.fast.alphabet import fold, is_entry
from samestory.training.fast.concepts import Concepts

Trigger = tuple[int, int, int]
"""Its kind, group and value."""

_LEAST_COSINE, _NEARLY_THE_NEAREST = 0.6, 0.05
_FOR_OTHER_KINDS = (tables.ORDINAL_ENDING, tables.LOCATIVE, tables.NEGATION)
_SHORTEST_SCALE = 4  # shorter abbreviations are words of other languages


def listed_triggers() -> Iterator[tuple[str, Trigger]]:
    """Each word as the file writes it. Where one is listed twice, the first counts."""
    lists = tomllib.loads(files(__package__).joinpath("triggers.toml").read_text(encoding="utf-8"))
    meanings: list[tuple[str, Trigger]] = [
        *((w, (tables.ORDINAL_WORD, 0, n)) for n, w in enumerate(lists["ordinals"].split(), 1)),
        *((w, (tables.DOUBTFUL_MONTH, 0, n)) for w, n in lists["doubtful_months"].items()),
        *((words, (tables.SCALE, 0, int(power))) for power, words in lists["scales"].items()),
        *((w, (tables.CURRENCY_WORD, n, 0)) for n, w in enumerate(lists["currencies"].values())),
        *((w, (tables.CONTEST_WORD, 0, n)) for n, w in enumerate(lists["contest"].values())),
        *(
            (words, (tables.OUTCOME_WORD, group, value))
            for group, outcomes in enumerate(lists["opposites"].values())
            for value, words in enumerate(outcomes)
        ),
        *((w, (tables.TOLL_WORD, n, 0)) for n, w in enumerate(lists["tolls"].values(), 1)),
        (lists["quarters"], (tables.ROUND_NOUN, QUARTERS, 0)),
        (lists["rounds"], (tables.ROUND_NOUN, 0, 0)),
        (lists["percent"], (tables.PERCENT_WORD, 0, 0)),
        (lists["negations"], (tables.NEGATION, 0, 0)),
        (lists["locatives"], (tables.LOCATIVE, 0, 0)),
        (lists["ordinal_endings"], (tables.ORDINAL_ENDING, 0, 0)),
        (lists["no_agent"], (tables.NO_AGENT, 0, 0)),
        *_scales_of_locales(),
    ]
    return ((word, trigger) for words, trigger in meanings for word in words.split())


def trigger_words() -> list[str]:
    return [word.rstrip("!") for word, _ in listed_triggers()]


def _scales_of_locales() -> Iterator[tuple[str, Trigger]]:
    for language in filter(babel.localedata.exists, sorted(wordfreq.available_languages())):
        for patterns in babel.Locale.parse(language).compact_decimal_formats["long"].values():
            for magnitude, pattern in patterns.items():
                word = re.sub(r"[0\s'.]", "", pattern.pattern)
                if len(word) >= _SHORTEST_SCALE and is_entry(word, 1):
                    power = len(magnitude) - pattern.pattern.count("0")
                    yield f"{word}!", (tables.SCALE, 0, power)


def mark_triggers(
    words: Sequence[str], concepts: Concepts, lemmas: dict[str, str], name: NDArray[np.float32]
) -> tuple[dict[str, int], NDArray[np.void]]:
    """Each trigger word's row in the table of triggers, and that table."""
    rows: dict[Trigger, int] = {(0, 0, 0): 0}
    exact: dict[str, int] = {}
    inflected: dict[str, int] = {}
    for word, trigger in listed_triggers():
        row = rows.setdefault(trigger, len(rows))
        exact.setdefault(fold(word.rstrip("!")), row)
        if not word.endswith("!"):
            inflected.setdefault(word, row)
    found = {word: inflected[lemma] for word, lemma in lemmas.items() if lemma in inflected} | exact

    table = np.array(list(rows), tables.TRIGGER)
    heads = (words[word] for word in concepts.head_word)
    of_concept = np.array([found.get(word, 0) if word in lemmas else 0 for word in heads])
    of_concept[np.isin(table["kind"][of_concept], _FOR_OTHER_KINDS)] = 0
    near, cosines = of_concept[concepts.neighbours], concepts.cosines
    near[cosines < np.maximum(cosines[:, :1] - _NEARLY_THE_NEAREST, _LEAST_COSINE)] = 0
    translated = near[np.arange(len(near)), (near > 0).argmax(1)]
    for row in np.flatnonzero(translated * (name[concepts.of_word] < 0.5)).tolist():
        found.setdefault(words[row], int(translated[row]))
    return found, table
