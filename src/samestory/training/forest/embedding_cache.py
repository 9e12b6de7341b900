"""Embeds each distinct text once, and keeps the vectors so that a run can resume."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from samestory.errors import SamestoryError
from samestory.models.pretrained import has_bfloat16
from samestory.progress import track

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_TEXTS_IN_A_CHECKPOINT = 256
_TEXTS_IN_A_BATCH = 16


def embed_texts(
    texts: Iterable[str], encoder: "SentenceTransformer", cache: Path | None
) -> dict[str, NDArray[np.float32]]:
    """A unit vector for each text. The cache folder holds hashes of the texts, not the texts."""
    path = cache / f"{_fingerprint(encoder)}.sqlite" if cache else ":memory:"
    try:
        if cache:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
            return _embed(set(texts), encoder, database)
    except (OSError, sqlite3.Error) as error:
        raise SamestoryError(f"The cache of embeddings, {path}, is unusable: {error}.") from error


def _embed(
    texts: set[str], encoder: "SentenceTransformer", database: sqlite3.Connection
) -> dict[str, NDArray[np.float32]]:
    vectors = {}
    for text in texts:
        found = database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)])
        if row := found.fetchone():
            vectors[text] = np.frombuffer(row[0], np.float32)
    # Texts with as many tokens need no padding, and a resumed run meets the same batches.
    missing = sorted(texts - vectors.keys(), key=lambda t: (len(encoder.tokenizer.encode(t)), t))
    parts = _parts(missing, _TEXTS_IN_A_CHECKPOINT)
    for part in track(parts, "Embedding texts", total=len(missing), size=len):
        for batch in _parts(part, _TEXTS_IN_A_BATCH):
            vectors.update(zip(batch, _encode(batch, encoder), strict=True))
        with database:
            rows = [(_key(text), vectors[text].tobytes()) for text in part]
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
    return vectors


def _parts(texts: list[str], size: int) -> Iterator[list[str]]:
    return (texts[start : start + size] for start in range(0, len(texts), size))


def _encode(texts: list[str], encoder: "SentenceTransformer") -> NDArray[np.float32]:
    with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
        vectors = encoder.encode(texts, batch_size=len(texts), convert_to_tensor=True)
    return torch.nn.functional.normalize(vectors.float()).cpu().numpy()


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _fingerprint(encoder: "SentenceTransformer") -> str:
    """From its layers and weights, since one name or folder can come to hold another model."""
    digest = hashlib.sha256(repr(encoder).encode())
    for weights in encoder.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]
