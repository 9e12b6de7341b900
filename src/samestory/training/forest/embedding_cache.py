"""Embeds each distinct text once, and keeps the vectors so that a run can resume."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samestory.errors import SamestoryError
from samestory.models.forest.encoder import unit_vectors
from samestory.progress import track

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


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
    missing = texts - vectors.keys()
    for batch in track(unit_vectors(missing, encoder), "Embedding texts", len(missing), size=len):
        vectors |= batch
        with database:
            rows = [(_key(text), vector.tobytes()) for text, vector in batch.items()]
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
    return vectors


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _fingerprint(encoder: "SentenceTransformer") -> str:
    """From its layers and weights, since one name or folder can come to hold another model."""
    digest = hashlib.sha256(repr(encoder).encode())
    for weights in encoder.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]
