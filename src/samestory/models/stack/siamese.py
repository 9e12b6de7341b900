"""One member's network: it gives an article a vector, and a pair their cosine."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_model, save_model
from sentence_transformers.util import batch_to_device

from samestory.models.embedding import embed_batches
from samestory.models.pretrained import load_sentence_encoder
from samestory.models.stack.members import Texts
from samestory.models.vectors import Vectors

_JOINER = "joiner.safetensors"


class Siamese(torch.nn.Module):
    """One encoder reads every field, and one dense layer joins the vectors of several."""

    def __init__(self, base: str | Path, fields: int, tokens: int) -> None:
        super().__init__()
        self.encoder = load_sentence_encoder(base)
        self.encoder.default_prompt_name = None  # `encode` would add it, and training would not
        config = getattr(self.encoder[0], "config", None)
        # RoBERTa and its kin count two positions that no token can take.
        self.tokens = min(tokens, getattr(config, "max_position_embeddings", 2**20) // 8 * 8)
        if config is not None:
            self.encoder.max_seq_length = self.tokens
        self.joiner: torch.nn.Module = torch.nn.Identity()
        if fields > 1:
            width = self.encoder.get_embedding_dimension() or 0
            dense = torch.nn.Linear(fields * width, width)
            torch.nn.init.xavier_uniform_(dense.weight)
            torch.nn.init.zeros_(dense.bias)
            self.joiner = dense.to(self.device)

    @classmethod
    def load(cls, folder: Path, fields: int, tokens: int) -> "Siamese":
        # Opened first, so that a missing folder is never taken for a name to download.
        (folder / _JOINER).stat()
        network = cls(folder.absolute(), fields, tokens)
        load_model(network.joiner, folder / _JOINER)
        return network

    def save(self, folder: Path) -> None:
        self.encoder.save(str(folder), create_model_card=False)
        save_model(self.joiner, str(folder / _JOINER))

    @property
    def device(self) -> torch.device:
        return self.encoder.device

    def forward(self, articles: Sequence[Texts]) -> torch.Tensor:
        parts = []
        for column in zip(*articles, strict=True):
            batch = batch_to_device(self.encoder.preprocess(list(column)), self.device)
            parts.append(self.encoder(batch)["sentence_embedding"])
        return self._join(parts)

    @torch.no_grad()
    def embed(self, articles: Sequence[Texts]) -> Vectors:
        """Unit vectors, without gradients."""
        vectors: dict[str, Vectors] = {}
        for batch in embed_batches(chain.from_iterable(articles), self.encoder):
            vectors |= batch
        fields = [
            np.stack([vectors[text] for text in texts]) for texts in zip(*articles, strict=True)
        ]
        return self._join([torch.from_numpy(f).to(self.device) for f in fields]).cpu().numpy()

    def _join(self, parts: list[torch.Tensor]) -> torch.Tensor:
        return torch.nn.functional.normalize(self.joiner(torch.cat(parts, dim=1)).float())


def cosines(left: Vectors, right: Vectors) -> NDArray[np.float64]:
    """Of unit vectors, row by row."""
    return np.asarray((left.astype(np.float64) * right).sum(axis=1))
