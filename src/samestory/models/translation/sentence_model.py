"""Runs one sequence-to-sequence model on sentences."""

import warnings
from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from samestory.errors import InputError
from samestory.models.batching import batches_of_one_length
from samestory.models.pretrained import best_device, load_pretrained

_MOST_TOKENS = 512
_WIDTH_STEP = 16
_TOKENS_IN_A_BATCH = 1024


class SentenceModel:
    def __init__(self, name: str) -> None:
        model = load_pretrained(AutoModelForSeq2SeqLM.from_pretrained, name, dtype=torch.float32)
        self._model = model.to(best_device())
        # Marian's tokenizer recommends sacremoses, and then never calls it to encode.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._tokenizer = load_pretrained(AutoTokenizer.from_pretrained, name)
        if hasattr(self._tokenizer, "src_lang"):
            # Without them it would answer in a language of its own choosing.
            raise InputError(
                f"The translator '{name}' needs language tokens, which samestory does not give. "
                "Name one that translates only into English, such as opus-mt."
            )
        self._room = min(_MOST_TOKENS, getattr(model.config, "max_position_embeddings", 2**20))

    @property
    def takes_instructions(self) -> bool:
        return self._model.config.model_type in ("t5", "mt5")

    def translate(self, sentences: Sequence[str], prefix: str = "") -> Iterator[dict[str, str]]:
        """Translations, a batch at a time. Padding and limits follow from each sentence alone."""
        prompts = [prefix + sentence for sentence in sentences]
        tokens = self._tokenizer(prompts, truncation=True, max_length=self._room)["input_ids"]
        widths = [min(self._room, len(ids) + -len(ids) % _WIDTH_STEP) for ids in tokens]
        for rows in batches_of_one_length(
            range(len(tokens)), widths.__getitem__, _TOKENS_IN_A_BATCH
        ):
            texts = self._generate([tokens[row] for row in rows], widths[rows[0]])
            yield {sentences[row]: text for row, text in zip(rows, texts, strict=True)}

    def _generate(self, tokens: list[list[int]], width: int) -> list[str]:
        batch = self._tokenizer.pad(
            {"input_ids": tokens}, padding="max_length", max_length=width, return_tensors="pt"
        )
        output = self._model.generate(
            **batch.to(self._model.device), max_length=min(3 * width, self._room), do_sample=False
        )
        return [t.strip() for t in self._tokenizer.batch_decode(output, skip_special_tokens=True)]
