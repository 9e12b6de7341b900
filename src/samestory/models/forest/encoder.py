"""The forest's sentence encoder. PyTorch is imported only where the features need one."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from samestory.extras import require_extra
from samestory.models.forest.groups import Group
from samestory.models.vectors import Vectors, unit

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def load_encoder(features: Group, name: str | Path) -> "SentenceTransformer | None":
    if Group.EMB not in features.parts:
        return None
    require_extra("papers", "A forest with embeddings")
    from samestory.models.pretrained import load_sentence_encoder

    return load_sentence_encoder(name)


def unit_vectors(
    texts: Iterable[str], encoder: "SentenceTransformer"
) -> Iterator[dict[str, Vectors]]:
    """A batch at a time, and made in one way for training and for scoring."""
    from samestory.models.embedding import embed_batches

    for batch in embed_batches(texts, encoder, bfloat16=True):
        yield {text: unit(vector) for text, vector in batch.items()}
