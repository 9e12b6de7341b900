"""Passes texts through a sentence encoder in batches that need no padding."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

import torch

from samestory.models.batching import batches_of_one_length
from samestory.models.pretrained import has_bfloat16
from samestory.models.vectors import Vectors

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_TOKENS_IN_A_BATCH = {"cpu": 1024, "cuda": 16_384}


def embed_batches(
    texts: Iterable[str], encoder: "SentenceTransformer", bfloat16: bool = False
) -> Iterator[dict[str, Vectors]]:
    """A vector for each distinct text. `bfloat16` is used only on processors that have it."""
    tokens = {text: len(encoder.tokenizer.encode(text)) for text in sorted(set(texts))}
    tokens = {text: min(count, encoder.max_seq_length or count) for text, count in tokens.items()}
    bfloat16 = bfloat16 and has_bfloat16(torch.device("cpu"))
    room = _TOKENS_IN_A_BATCH[encoder.device.type]
    for batch in batches_of_one_length(tokens, tokens.__getitem__, room):
        with torch.autocast("cpu", torch.bfloat16) if bfloat16 else nullcontext():
            vectors = encoder.encode(batch, batch_size=len(batch), convert_to_tensor=True)
        yield dict(zip(batch, vectors.float().cpu().numpy(), strict=True))
