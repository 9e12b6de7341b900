"""What a job on Ray is given. It is checked before Ray starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from samestory.errors import InputError, SamestoryError
from samestory.models.folder import load_model
from samestory.models.protocol import Model
from samestory.sources.folders import files_in
from samestory.sources.identity import is_url
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.stories.tables import model_settings

ARTICLES_IN_A_CHUNK = 4096
_BYTES_IN_A_PIECE = 8 << 20
_load_once = cache(load_model)


@dataclass(frozen=True)
class Job:
    pieces: list[list[Path]]
    """The input files, in order. One task reads each list."""
    reading: ReadOptions
    model_name: str
    fingerprint: str

    @classmethod
    def of(
        cls,
        inputs: Sequence[str | Path],
        output: Path | None,
        reading: ReadOptions,
        model: str,
        counts: ReadCounts,
    ) -> Self:
        if reading.fetch:
            raise InputError("--ray downloads nothing. Run `samestory collect --fetch` first.")
        pieces = pieces_of(inputs, output, counts)
        fingerprint = _load_once(model).fingerprint
        name = str(Path(model).resolve()) if model != "fast" and Path(model).is_dir() else model
        return cls(pieces, replace(reading, offline=True), name, fingerprint)

    @property
    def model(self) -> Model:
        model = _load_once(self.model_name)
        if model.fingerprint != self.fingerprint:
            raise SamestoryError("The nodes have different models. Install one version on all.")
        return model

    @property
    def settings(self) -> dict[str, Any]:
        return model_settings(self.model_name, self.model)


def pieces_of(
    inputs: Sequence[str | Path], output: Path | None, counts: ReadCounts
) -> list[list[Path]]:
    """A large file is a piece of its own, and small ones share one."""
    pieces: list[list[Path]] = [[]]
    size = 0
    for path in _files(inputs, output and output.resolve(), counts):
        if pieces[-1] and size + path.stat().st_size > _BYTES_IN_A_PIECE:
            pieces.append([])
            size = 0
        pieces[-1].append(path)
        size += path.stat().st_size
    return pieces


def _files(inputs: Sequence[str | Path], output: Path | None, counts: ReadCounts) -> Iterator[Path]:
    for name in map(str, inputs):
        if name == "-" or is_url(name) or "://" in name:
            raise InputError(
                "--ray reads files and folders that every node has at the same path, and no URL "
                "or standard input. Mount the data, or run `samestory collect` first."
            )
        path = Path(name).absolute()
        if not name or not path.exists():
            raise InputError(f"{name}: there is no such file or folder.")
        if output and path.resolve().is_relative_to(output):
            raise InputError(f"{name} is an input, and the output would replace it.")
        for file in files_in(path, counts) if path.is_dir() else [path]:
            if not (output and file.resolve().is_relative_to(output)):
                yield file
