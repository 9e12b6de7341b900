"""Runs the adapted transformer."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from samestory.compiled import cores, map_on_cores
from samestory.errors import SamestoryError
from samestory.models.accurate.adapter import Adapter

_TOKENS_IN_A_BATCH = 512


class Encoder:
    """Its first use of an adapter converts the transformer, and keeps that in the cache."""

    def __init__(self, adapter: Adapter, cache: Path | None = None) -> None:
        folder = (cache or user_cache_path("samestory") / "encoders") / adapter.digest()
        try:
            if not folder.is_dir():
                _convert_once(adapter, folder)
            self._model = ctranslate2.Encoder(str(folder), inter_threads=cores(), intra_threads=1)
        except (OSError, RuntimeError) as error:
            raise SamestoryError(
                f"The transformer cannot be kept in, or read from, {folder}: {error}. "
                "If that folder exists, delete it, and it is made again."
            ) from error
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def states(self, sequences: Sequence[list[int]]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Each sequence's number, and a vector for each of its tokens, in any order."""

        def run(batch: list[int]) -> Iterator[tuple[int, NDArray[np.float32]]]:
            output = self._model.forward_batch([sequences[number] for number in batch])
            return zip(batch, np.array(output.last_hidden_state), strict=True)

        for results in map_on_cores(run, _batches([len(tokens) for tokens in sequences])):
            yield from results


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Of one length each: padding would make a result depend on the rest of its batch."""
    in_order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    for length, group in groupby(in_order, lengths.__getitem__):
        numbers, size = list(group), max(1, _TOKENS_IN_A_BATCH // length)
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))


def _convert_once(adapter: Adapter, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), TemporaryDirectory(dir=folder.parent) as temporary:
        if not folder.is_dir():
            logging.getLogger("samestory").info(
                "First use: fetching %s and preparing it in %s, once.", adapter.base, folder
            )
            from samestory.models.accurate.conversion import convert

            convert(adapter, Path(temporary) / "model")
            (Path(temporary) / "model").replace(folder)
