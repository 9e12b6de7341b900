"""Detect an article's language."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.compiled import kernel, map_on_cores
from samestory.errors import SamestoryError

# Dialects, creoles and old languages in which little news is written. Left in, they would take
# short headlines from their big neighbours.
_RARE = "ace an ary arz bcl crh ext gcf gcr gom grc guw hbo la lij ltg pcm sa sdh uzs vec vo wa wuu"
_WIDESPREAD = "ar de en es fa fr hi id it ja ko nl pl pt ru tr uk vi zh"
# In the detector's log-probability units.
_WIDESPREAD_BONUS = 4.0
_ENGLISH_BONUS = 12.0  # a headline full of names gives the detector little else to go by
_HINT_BONUS = 20.0
_SAMPLE = 600
_STRAY_SHARE = 0.05
_ARTICLES_IN_A_BATCH = 1024
_LOADING = Lock()


class _Tables(NamedTuple):
    """py3langid's model: an automaton that finds sequences of bytes, and naive Bayes over them."""

    moves: NDArray[np.uint32]
    moves_of_state: NDArray[np.uint32]
    feature_of_state: NDArray[np.int32]
    weights: NDArray[np.float32]
    priors: NDArray[np.float32]


def detect_language(article: Article) -> str | None:
    """The ISO 639 code of the article's language; None where there are no words and no hint.

    The hint in `lang` holds unless the text clearly disagrees.
    """
    return _detect([article])[0]


def detect_languages(articles: Iterable[Article]) -> list[str | None]:
    """The same for many, on all cores."""
    remaining = iter(articles)
    batches = iter(lambda: list(islice(remaining, _ARTICLES_IN_A_BATCH)), [])
    return [code for part in map_on_cores(_detect, batches) for code in part]


def detect_in_story(articles: list[Article]) -> list[str | None]:
    """The same for one story, whose main language is a hint for its strays that have none."""
    found = _detect(articles)
    main, strays = main_and_strays(Counter(filter(None, found)))
    for place, (article, code) in enumerate(zip(articles, found, strict=True)):
        if code in strays and not article.lang:
            found[place] = detect_language(replace(article, lang=main))
    return found


def main_and_strays(counts: Mapping[str, int]) -> tuple[str | None, set[str]]:
    """From a story's articles by language: its main one, and those that hardly occur in it.

    One headline in a thousand is misread, which would give most large stories a second language.
    """
    most, main = max(((count, code) for code, count in counts.items()), default=(0, None))
    return main, {code for code, count in counts.items() if count <= _STRAY_SHARE * most}


def load_detector() -> tuple[list[str], _Tables]:
    """Each column's language, and the tables. It takes half a second, once."""
    with _LOADING:
        return _load()


@cache
def _load() -> tuple[list[str], _Tables]:
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    try:
        weights, priors, languages, moves, rows, features = load_model(MODEL_DIR / MODEL_FILE)
    except OSError as error:  # it unpacks itself into a temporary file
        raise SamestoryError(
            f"The language detector needs 100 MB in the temporary folder: {error.strerror}."
        ) from error
    priors = priors + _WIDESPREAD_BONUS * np.isin(languages, _WIDESPREAD.split())
    kept = np.flatnonzero(~np.isin(languages, ["zxx", *_RARE.split()]))
    return [languages[column] for column in kept], _Tables(
        np.asarray(moves, np.uint32).reshape(-1, 256),
        np.asarray(rows, np.uint32),
        np.array(features, np.int32),
        weights.take(kept, axis=1).astype(np.float32),
        priors[kept].astype(np.float32),
    )


def _detect(articles: list[Article]) -> list[str | None]:
    languages, tables = load_detector()
    columns = np.array(languages)
    hints = [(a.lang or "").replace("_", "-").partition("-")[0].lower() for a in articles]
    # The detector learnt from ordinary sentences, and capitals mislead it.
    texts = [
        f" {a.title} {(a.text or a.description)[:_SAMPLE]} ".replace("İ", "i").lower()
        for a in articles
    ]
    encoded = [unicodedata.normalize("NFC", text).encode(errors="surrogatepass") for text in texts]
    starts = np.cumsum([0, *map(len, encoded)])
    scores = _scores(np.frombuffer(b"".join(encoded), np.uint8), starts, tables)
    plain = [not hint and text.isascii() for hint, text in zip(hints, texts, strict=True)]
    scores[plain, languages.index("en")] += _ENGLISH_BONUS
    for row, hint in enumerate(hints):
        if hint:
            scores[row, columns == hint] += _HINT_BONUS

    def choose(text: str, hint: str, best: str) -> str | None:
        # The detector takes a language that it does not know for some neighbour.
        unknown_hint = len(hint) == 2 and hint.isalpha() and hint not in languages
        if not any(map(str.isalpha, text)) or (unknown_hint and best not in _WIDESPREAD.split()):
            return hint or None
        return best

    return list(map(choose, texts, hints, [languages[at] for at in scores.argmax(1).tolist()]))


@kernel
def _scores(
    texts: NDArray[np.uint8], starts: NDArray[np.int64], tables: _Tables
) -> NDArray[np.float32]:
    """What py3langid's `rank` gives for each text. That runs in Python, ten times as long."""
    scores = np.zeros((len(starts) - 1, len(tables.priors)), np.float32)
    counts, found = np.zeros(len(tables.weights), np.int32), np.zeros(len(texts), np.int32)
    for row in range(len(scores)):
        state, distinct = np.uint32(0), 0
        for byte in texts[starts[row] : starts[row + 1]]:
            state = tables.moves[tables.moves_of_state[state], byte]
            feature = tables.feature_of_state[state]
            if feature >= 0:
                found[distinct] = feature
                distinct += counts[feature] == 0
                counts[feature] += 1
        own = scores[row]
        for feature in found[:distinct]:
            weights, times = tables.weights[feature], np.float32(np.log1p(counts[feature]))
            for column in range(len(own)):
                own[column] += times * weights[column]
            counts[feature] = 0
        for column in range(len(own)):
            own[column] += tables.priors[column]
    return scores
