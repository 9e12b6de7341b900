import json
import subprocess
import sys
import warnings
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


@pytest.fixture(scope="session")
def phrase_book():
    return {
        "Die Brücke ist seit gestern geschlossen.": "The bridge closed yesterday.",
        "Der Bürgermeister tritt zurück.": "The mayor resigns.",
        "Niemand wurde bei dem Unfall verletzt.": "Nobody was hurt.",
    }


@pytest.fixture(scope="session")
def tiny_translator(tmp_path_factory, phrase_book):
    """The folder `de-en` of a Marian model, laid out as Opus-MT's, that knows the phrase book."""
    torch = pytest.importorskip("torch")
    sentencepiece = pytest.importorskip("sentencepiece")
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    scratch = tmp_path_factory.mktemp("marian")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*phrase_book, *phrase_book.values()]),
        model_prefix=str(scratch / "pieces"),
        model_type="word",
        hard_vocab_limit=False,
        minloglevel=2,
    )
    spm = str(scratch / "pieces.model")
    learnt = sentencepiece.SentencePieceProcessor(model_file=spm)
    pieces = ["</s>", "<unk>", *map(learnt.id_to_piece, range(3, len(learnt))), "<pad>"]
    (scratch / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    with warnings.catch_warnings(action="ignore"):
        tokenizer = MarianTokenizer(spm, spm, str(scratch / "vocab.json"))
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = MarianConfig(
        vocab_size=len(pieces),
        d_model=32,
        dropout=0.0,
        scale_embedding=True,
        max_position_embeddings=128,
        pad_token_id=len(pieces) - 1,
        decoder_start_token_id=len(pieces) - 1,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    torch.manual_seed(0)
    model = MarianMTModel(config)
    batch = tokenizer(
        list(phrase_book), text_target=list(phrase_book.values()), padding=True, return_tensors="pt"
    )
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
    model.generation_config.num_beams = 2
    model.save_pretrained(scratch / "de-en")
    tokenizer.save_pretrained(scratch / "de-en")
    return scratch / "de-en"
