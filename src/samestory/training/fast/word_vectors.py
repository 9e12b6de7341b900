"""Passes single words through the pretrained encoder, resumably."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import cores, map_on_cores
from samestory.models.pretrained import REVISIONS, load_pretrained
from samestory.models.vectors import unit
from samestory.progress import track

_WORDS_PER_CHECKPOINT = 20_000
_BATCH = 128


def embed_words(words: Sequence[str], encoder_name: str, cache: Path) -> NDArray[np.float16]:
    """One unit vector a word. Words found in the cache folder are not encoded again."""
    folder = cache / hashlib.sha256(encoder_name.encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, NDArray[np.float16]] = {}
    for checkpoint in folder.glob("*.npz"):
        with np.load(checkpoint) as saved:
            known.update(zip(saved["words"].tolist(), saved["vectors"], strict=True))
    missing = sorted(set(words) - known.keys())
    if missing:
        encoder = _Encoder(encoder_name, folder / "int8")
        for start in track(range(0, len(missing), _WORDS_PER_CHECKPOINT), "Encoding words"):
            part = missing[start : start + _WORDS_PER_CHECKPOINT]
            vectors = encoder.encode(part)
            known.update(zip(part, vectors, strict=True))
            partial = folder / hashlib.sha256("\n".join(part).encode()).hexdigest()[:16]
            with partial.open("wb") as file:
                np.savez(file, words=np.array(part), vectors=vectors)
            partial.replace(partial.with_suffix(".npz"))
    return np.stack([known[word] for word in words])


class _Encoder:
    """A BERT sentence encoder in int8, which is seven times as fast as float32 on a CPU."""

    def __init__(self, name: str, converted: Path) -> None:
        import ctranslate2
        from transformers import AutoTokenizer

        if not converted.exists():
            partial = converted.with_suffix(".partial")
            converter = ctranslate2.converters.TransformersConverter(
                name, revision=REVISIONS.get(name)
            )
            converter.convert(str(partial), quantization="int8", force=True)
            partial.replace(converted)
        self._tokenizer = load_pretrained(AutoTokenizer.from_pretrained, name)
        self._model = ctranslate2.Encoder(
            str(converted), compute_type="int8", inter_threads=cores(), intra_threads=1
        )

    def encode(self, words: Sequence[str]) -> NDArray[np.float16]:
        tokens = self._tokenizer(list(words))["input_ids"]
        order = np.argsort([len(word) for word in tokens], kind="stable")

        def read(start: int) -> NDArray[np.float32]:
            output = self._model.forward_batch([tokens[i] for i in order[start : start + _BATCH]])
            return np.array(output.pooler_output)

        batches = list(map_on_cores(read, range(0, len(order), _BATCH)))
        vectors = np.concatenate(batches)[np.argsort(order)]
        return unit(vectors).astype(np.float16)
