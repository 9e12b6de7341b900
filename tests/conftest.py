import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def examples_folder():
    return EXAMPLES


@pytest.fixture
def example_rows():
    lines = (EXAMPLES / "articles.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def run_command():
    """Runs samestory as its own process, as a user does."""

    def run(*arguments):
        command = [sys.executable, "-m", "samestory", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a sentence-transformers BERT with random weights and the examples' words."""
    torch = pytest.importorskip("torch")
    sentence_transformers = pytest.importorskip("sentence_transformers")
    from tokenizers import normalizers, pre_tokenizers
    from transformers import BertConfig, BertModel, BertTokenizer

    text = normalizers.BertNormalizer().normalize_str(
        (EXAMPLES / "articles.jsonl").read_text(encoding="utf-8")
    )
    words = {word for word, _ in pre_tokenizers.BertPreTokenizer().pre_tokenize_str(text)}
    letters = set("".join(words))
    pieces = sorted(words | letters | {f"##{letter}" for letter in letters})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    torch.manual_seed(0)
    plain, folder = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("encoder")
    BertModel(config).save_pretrained(plain)
    BertTokenizer({piece: n for n, piece in enumerate(vocabulary)}).save_pretrained(plain)
    encoder = sentence_transformers.SentenceTransformer(str(plain), device="cpu")
    encoder.save(str(folder), create_model_card=False)
    return folder
