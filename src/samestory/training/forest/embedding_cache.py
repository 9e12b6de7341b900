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
from samestory.progress import track

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_TEXTS_IN_A_BATCH = 32


def embed_texts(
    texts: Iterable[str], encoder: "SentenceTransformer", cache: Path
) -> dict[str, NDArray[np.float32]]:
    """A unit vector for each text. The cache folder holds hashes of the texts, not the texts."""
    # Texts of one length need little padding, and a resumed run meets the same batches.
    ordered = sorted(set(texts), key=lambda text: (len(text), text))
    path = cache / f"{_fingerprint(encoder)}.sqlite"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
            return _embed(ordered, encoder, database)
    except (OSError, sqlite3.Error) as error:
        raise SamestoryError(f"The cache of embeddings, {path}, is unusable: {error}.") from error


def _embed(
    texts: list[str], encoder: "SentenceTransformer", database: sqlite3.Connection
) -> dict[str, NDArray[np.float32]]:
    vectors = {}
    for text in texts:
        found = database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)])
        if row := found.fetchone():
            vectors[text] = np.frombuffer(row[0], np.float32)
    missing = [text for text in texts if text not in vectors]
    starts = range(0, len(missing), _TEXTS_IN_A_BATCH)
    batches = (missing[start : start + _TEXTS_IN_A_BATCH] for start in starts)
    for batch in track(batches, "Embedding texts", total=len(missing), size=len):
        made = encoder.encode(batch, batch_size=len(batch), normalize_embeddings=True)
        vectors.update(zip(batch, made, strict=True))
        with database:
            rows = [(_key(text), vectors[text].tobytes()) for text in batch]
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
