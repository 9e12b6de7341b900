"""Runs a transformer with an adapter merged into it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import ctranslate2
import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from samestory.compiled import cores, map_on_cores
from samestory.errors import SamestoryError
from samestory.models.accurate.adapter import Adapter
from samestory.models.batching import batches_of_one_length
from samestory.models.vectors import Vectors, unit
from samestory.progress import track

_TOKENS_IN_A_BATCH = 512


class Tokens(NamedTuple):
    ids: list[int]
    sides: list[int] | None = None
    """Where the ids hold two texts, 0 or 1 for each."""


class Encoder:
    """The first use of an adapter converts the transformer, and keeps that in the cache."""

    def __init__(self, adapter: Adapter, cache: Path | None = None) -> None:
        self.adapter = adapter
        self._folder = (cache or user_cache_path("samestory") / "encoders") / adapter.digest()
        try:
            if not self._folder.is_dir():
                _convert_once(adapter, self._folder)
            self._model = ctranslate2.Encoder(
                str(self._folder), inter_threads=cores(), intra_threads=1
            )
            self.tokenizer = Tokenizer.from_buffer((self._folder / "tokenizer.json").read_bytes())
        except (OSError, RuntimeError, ValueError) as error:
            raise SamestoryError(
                f"The transformer cannot be kept in, or read from, {self._folder}: {error}. "
                "If that folder exists, delete it, and it is made again."
            ) from error

    def vectors(self, sequences: Sequence[Tokens]) -> Vectors:
        """The mean of each sequence's states, at unit length. Equal sequences are read once."""
        distinct = {tuple(tokens.ids): tokens for tokens in sequences}
        found: dict[tuple[int, ...], Vectors] = {}
        batches = list(
            batches_of_one_length(distinct.values(), lambda t: len(t.ids), _TOKENS_IN_A_BATCH)
        )
        results = track(map_on_cores(self._read, batches), "Reading", len(batches))
        for batch, vectors in zip(batches, results, strict=True):
            found.update(zip((tuple(tokens.ids) for tokens in batch), vectors, strict=True))
        return np.stack([found[tuple(tokens.ids)] for tokens in sequences])

    def _read(self, batch: list[Tokens]) -> Vectors:
        output = self._model.forward_batch(
            [tokens.ids for tokens in batch],
            token_type_ids=[tokens.sides or [0] * len(tokens.ids) for tokens in batch],
        )
        return unit(np.array(output.last_hidden_state).mean(1))


def _convert_once(adapter: Adapter, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():
            return
        logging.getLogger("samestory").info(
            "First use: fetching %s and preparing it in %s, once.", adapter.base, folder
        )
        from samestory.models.accurate.conversion import convert

        with TemporaryDirectory(dir=folder.parent) as temporary:
            convert(adapter, Path(temporary) / "model")
            (Path(temporary) / "model").replace(folder)
