"""Translates texts to English sentence by sentence, with a model for each language."""

import glob
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from textwrap import wrap

from cachetools import LRUCache

from samestory.errors import InputError, SamestoryError
from samestory.models.pretrained import UnavailableModelError
from samestory.models.sentences import split_sentences
from samestory.models.translation.memory import Memory
from samestory.models.translation.opus import OPUS_MT, opus_model
from samestory.models.translation.sentence_model import SentenceModel
from samestory.progress import track
from samestory.sources.web.cache import cache_root
from samestory.sources.web.options import DownloadOptions

_LANGUAGE = "{lang}"
_MODELS_KEPT = 8
_SENTENCES_KEPT = 50_000
_LONGEST_SENTENCE = 400  # in characters, which in any script fit a model's 512 tokens


class Translator:
    """`model` is `opus-mt`, or a name or folder in which `{lang}` stands for the language."""

    def __init__(self, model: str = OPUS_MT, download: DownloadOptions | None = None) -> None:
        if not model.strip():
            raise InputError("The translator needs a name or a folder.")
        pattern = glob.escape(model).replace(_LANGUAGE, "*")
        local = model != OPUS_MT and glob.glob(pattern)  # noqa: PTH207
        # A stack remembers its translator, and is used from other working folders.
        self.model = str(Path(model).absolute()) if local else model
        download = download or DownloadOptions()
        self._cache = cache_root(download.cache_dir) / "translations" if download.cache else None
        self._load = lru_cache(_MODELS_KEPT)(SentenceModel)
        # Several members of a stack read the same field.
        self._recent: LRUCache[tuple[str, str], str] = LRUCache(_SENTENCES_KEPT)

    def translate(self, texts: Sequence[str], language: str) -> list[str]:
        """Paragraphs stay as they are, and so does a piece without letters."""
        pieces = [[_sentences(line) for line in text.split("\n")] for text in texts]
        sentences = (sentence for text in pieces for line in text for sentence in line)
        wanted = [s for s in dict.fromkeys(sentences) if any(map(str.isalpha, s))]
        english = {s: self._recent[language, s] for s in wanted if (language, s) in self._recent}
        english |= self._translate_sentences([s for s in wanted if s not in english], language)
        self._recent.update({(language, s): translation for s, translation in english.items()})
        return [
            "\n".join(" ".join(english.get(s) or s for s in line) for line in text)
            for text in pieces
        ]

    def _translate_sentences(self, sentences: list[str], language: str) -> dict[str, str]:
        name = self.model.replace(_LANGUAGE, language)
        name = opus_model(language) if name == OPUS_MT else name
        # A model in a folder can be replaced under the same name.
        changed = max((file.stat().st_mtime_ns for file in Path(name).glob("*")), default=0)
        memory = Memory(self._cache, f"{name} {changed} {language}")
        english = memory.recall(sentences)
        if new := [sentence for sentence in sentences if sentence not in english]:
            called = _name_of(language)
            try:
                model = self._load(name)
            except UnavailableModelError as error:
                raise SamestoryError(f"{called} cannot be translated. {error}") from error
            prefix = f"translate {called} to English: " if model.takes_instructions else ""
            batches = model.translate(new, prefix)
            for batch in track(batches, f"Translating {called}", total=len(new), size=len):
                memory.keep(batch)
                english |= batch
        return english


def _name_of(language: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(language, language))


def _sentences(line: str) -> list[str]:
    return [piece for whole in split_sentences(line) for piece in wrap(whole, _LONGEST_SENTENCE)]
