"""Makes the part of the fast model that reads: the lexicon and the weights of terms."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from samestory.models.fast.encoding import LEAD
from samestory.models.fast.lexicon import Lexicon
from samestory.models.fast.model import LEXICON_FILE, Reader
from samestory.models.pretrained import LABSE
from samestory.models.vectors import unit
from samestory.training.examples.corpora import HELD_OUT, Corpora, Story
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import cut
from samestory.training.fast.alphabet import build_alphabet, fold
from samestory.training.fast.cities import settle_cities
from samestory.training.fast.gazetteer import Place, read_places
from samestory.training.fast.glosses import read_glosses
from samestory.training.fast.lexicon import build_lexicon, find_concepts
from samestory.training.fast.term_weights import count_currency, learn_term_weights
from samestory.training.fast.translated_names import read_translated_names
from samestory.training.fast.triggers import trigger_words
from samestory.training.fast.vocabulary import Vocabulary, choose_vocabulary
from samestory.training.fast.word_vectors import embed_words

_WEIGHING_STEPS = 600


def build_reader(
    encoder: str, corpora: Corpora, rated: Sequence[Example], cache: Path, rng: np.random.Generator
) -> Reader:
    """It counts the words of the rated articles, and never looks at their ratings."""
    alphabet, lexicon = build_alphabet(), _lexicon(encoder, corpora, cache, rng)
    news = (
        corpora.stream[::2],
        [article for story in _seen(corpora.allsides) for article in story.articles],
        [side for pair in rated if pair.fold != HELD_OUT for side in (pair.a, pair.b) if side.text],
    )
    lexicon = lexicon._replace(currency=count_currency([n for n in news if n], alphabet, lexicon))
    grouped = (corpora.allsides, corpora.allsides_leads, corpora.ecbplus, corpora.headlines)
    collections = [
        [story.articles for story in _seen(stories)]
        for stories in (*grouped, corpora.telegram, corpora.telegram)
    ]
    weights, salience = learn_term_weights(collections, alphabet, lexicon, rng, _WEIGHING_STEPS)
    reader = Reader(alphabet, lexicon._replace(salience=salience), weights)
    fidelity = _fidelity(reader, _seen(corpora.ntrex))
    return Reader(alphabet, reader.lexicon._replace(fidelity=fidelity), weights)


def _seen(stories: Sequence[Story]) -> list[Story]:
    return [story for story in stories if story.fold != HELD_OUT]


def _lexicon(encoder: str, corpora: Corpora, cache: Path, rng: np.random.Generator) -> Lexicon:
    glosses, chinese_names = read_glosses()
    keeps_vectors = (Path(encoder) / LEXICON_FILE).is_file()
    vocabulary, places = _vocabulary(LABSE if keeps_vectors else encoder, corpora, chinese_names)
    source = Path(encoder) if keeps_vectors else _vectors(vocabulary, glosses, encoder, cache)
    concepts = find_concepts(vocabulary, places, source, rng)
    names = [(word, fold(glosses[word])) for word in sorted(chinese_names)]
    names += read_translated_names(corpora.folder / "translations")
    return build_lexicon(vocabulary, places, concepts, names, rng)


def _vocabulary(
    encoder: str, corpora: Corpora, chinese_names: set[str]
) -> tuple[Vocabulary, dict[str, Place]]:
    translations = [article for story in _seen(corpora.ntrex) for article in story.articles]
    extra = [*(place.name for place in read_places().values()), *sorted(chinese_names)]
    vocabulary = choose_vocabulary(encoder, corpora.stream, translations, extra + trigger_words())
    places = read_places(vocabulary.spellings)
    settle_cities(vocabulary, places)
    return vocabulary, places


def _vectors(
    vocabulary: Vocabulary, glosses: dict[str, str], encoder: str, cache: Path
) -> NDArray[np.float16]:
    words = list(vocabulary.spellings)
    glossed = [row for row, word in enumerate(words) if word in glosses]
    vectors = embed_words(
        [*vocabulary.spellings.values(), *(glosses[words[row]] for row in glossed)], encoder, cache
    )
    vectors[glossed] = unit(vectors[glossed] + vectors[len(words) :].astype(np.float32))
    return vectors[: len(words)]


def _fidelity(reader: Reader, translations: Sequence[Story]) -> NDArray[np.uint8]:
    """By language, how near a translation comes to its English original."""
    totals, counts = np.full(256, 0.5), np.ones(256)
    for story in translations:
        versions = sorted(story.articles, key=lambda article: article.extra["variant"] != "eng")
        encoding = reader.read(cut(article, 1500) for article in versions)
        vectors = unit(encoding.vectors[:, LEAD] + 1e-3)
        np.add.at(totals, encoding.summaries["language"], vectors @ vectors[0])
        np.add.at(counts, encoding.summaries["language"], 1)
    fidelity: NDArray[np.uint8] = np.round(255 * (totals / counts).clip(0, 1)).astype(np.uint8)
    return fidelity
