import json
import shutil

import pytest

pytest.importorskip("sentencepiece", reason="needs the papers extra")
pytest.importorskip("sentence_transformers", reason="needs the papers extra")

from samestory.article import Article
from samestory.errors import SamestoryError
from samestory.models.pretrained import UnavailableModelError
from samestory.models.translation import memory
from samestory.models.translation.articles import with_translations
from samestory.models.translation.opus import opus_model
from samestory.models.translation.sentence_model import SentenceModel
from samestory.models.translation.translator import Translator
from samestory.sources.web.options import DownloadOptions


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESTORY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def batches(monkeypatch):
    """The sentences that reach a model, call by call."""
    seen, translate = [], SentenceModel.translate

    def watched(self, sentences, prefix=""):
        seen.append([prefix + sentence for sentence in sentences])
        return translate(self, sentences, prefix)

    monkeypatch.setattr(SentenceModel, "translate", watched)
    return seen


def test_a_text_is_translated_sentence_by_sentence(tiny_translator, phrase_book, batches):
    def text(sentences):
        return "{} {}\n\n2024\n{} {}".format(*sentences, next(iter(sentences)))

    translator = Translator(str(tiny_translator))
    assert translator.translate([text(phrase_book), ""], "de") == [text(phrase_book.values()), ""]
    assert batches == [list(phrase_book)]


def test_no_part_of_an_endless_sentence_is_dropped(tiny_translator, batches):
    words = [f"Wort{number}" for number in range(300)]
    Translator(str(tiny_translator)).translate([" ".join(words)], "de")
    assert " ".join(batches[0]).split() == words
    assert max(map(len, batches[0])) <= 400


def test_a_later_run_translates_only_new_sentences(tiny_translator, phrase_book, batches):
    german = list(phrase_book)
    Translator(str(tiny_translator)).translate(german[:2], "de")
    assert Translator(str(tiny_translator)).translate(german, "de") == list(phrase_book.values())
    assert batches == [german[:2], german[2:]]


def test_old_translations_leave_the_disk(tiny_translator, phrase_book, cache, monkeypatch):
    first, second, _ = phrase_book
    file = cache / "translations" / "sentences.db"
    Translator(str(tiny_translator)).translate([first], "de")
    assert phrase_book[first].encode() in file.read_bytes()
    monkeypatch.setattr(memory, "KEEP_SECONDS", -1)
    Translator(str(tiny_translator)).translate([second], "de")
    assert phrase_book[first].encode() not in file.read_bytes()


def test_without_the_cache_a_run_translates_a_sentence_once(tiny_translator, phrase_book, batches):
    translator, german = (
        Translator(str(tiny_translator), DownloadOptions(cache=False)),
        [*phrase_book],
    )
    translator.translate(german[:2], "de")
    assert translator.translate(german, "de") == list(phrase_book.values())
    assert batches == [german[:2], german[2:]]


def test_a_replaced_model_does_not_get_the_old_ones_translations(
    tiny_translator, tmp_path, batches
):
    for copy in (shutil.copy2, shutil.copy):
        shutil.copytree(tiny_translator, tmp_path / "m", copy_function=copy, dirs_exist_ok=True)
        Translator(str(tmp_path / "m")).translate(["Der Bürgermeister tritt zurück."], "de")
    assert len(batches) == 2


def test_the_cache_can_be_off_and_a_damaged_one_is_named(tiny_translator, cache):
    Translator(str(tiny_translator), DownloadOptions(cache=False)).translate(["Der"], "de")
    assert not cache.exists()
    (cache / "translations").mkdir(parents=True)
    (cache / "translations" / "sentences.db").write_text("no database " * 20)
    with pytest.raises(SamestoryError, match=r"sentences\.db"):
        Translator(str(tiny_translator)).translate(["Der"], "de")


def test_an_empty_name_is_refused():
    with pytest.raises(SamestoryError, match="needs a name"):
        Translator("")


def test_a_model_that_needs_language_tokens_is_refused(tmp_path):
    from transformers import M2M100Config, M2M100ForConditionalGeneration, NllbTokenizer

    config = M2M100Config(vocab_size=8, d_model=16, encoder_layers=1, decoder_layers=1)
    M2M100ForConditionalGeneration(config).save_pretrained(tmp_path / "nllb")
    NllbTokenizer().save_pretrained(tmp_path / "nllb")
    with pytest.raises(SamestoryError, match="needs language tokens"):
        Translator(str(tmp_path / "nllb")).translate(["Der Bürgermeister tritt zurück."], "de")


def test_each_language_has_its_model(tiny_translator, phrase_book, monkeypatch):
    monkeypatch.chdir(tiny_translator.parent)
    translator = Translator("{lang}-en")
    monkeypatch.chdir(tiny_translator)
    assert translator.translate(list(phrase_book), "de") == list(phrase_book.values())
    with pytest.raises(SamestoryError, match=r"French cannot be translated.*fr-en"):
        translator.translate(["Le maire démissionne."], "fr")


@pytest.mark.parametrize(("language", "source"), [("de", "de"), ("pt", "roa"), ("fa", "mul")])
def test_opus_mt_falls_back_to_a_family_and_then_to_many_languages(language, source):
    assert opus_model(language) == f"Helsinki-NLP/opus-mt-{source}-en"


def test_english_and_given_translations_need_no_model(tmp_path):
    articles = [
        Article(title="The mayor of the town resigns", lang="de"),
        Article(title="Le maire démissionne", extra={"title_en": "Mayor quits", "desk": 7}),
        Article(title="Page introuvable", problem="an error page"),
    ]
    done = with_translations(articles, Translator(str(tmp_path / "absent")).translate)
    empty = {"description_en": "", "text_en": ""}
    assert [article.extra for article in done] == [
        {"title_en": "The mayor of the town resigns", **empty},
        {"title_en": "Mayor quits", "desk": 7, **empty},
        {},
    ]


def test_real_weights_load_by_name_and_translate(batches):
    """t5-small only translates out of English, so that is the direction to judge it by."""
    try:
        model = SentenceModel("google-t5/t5-small")
    except UnavailableModelError:
        pytest.skip("needs google-t5/t5-small from Hugging Face")
    (german,) = model.translate(["The house is wonderful."], "translate English to German: ")
    assert german == {"The house is wonderful.": "Das Haus ist wunderbar."}
    assert Translator("google-t5/t5-small").translate(["Guten Morgen."], "de") != [""]
    assert batches[-1] == ["translate German to English: Guten Morgen."]


def test_collect_adds_the_english_fields(run_command, tiny_translator, phrase_book, tmp_path):
    first, second, third = phrase_book
    row = {"id": "007", "title": second, "text": f"{first} {third}"}
    (tmp_path / "news.jsonl").write_text(json.dumps(row))
    done = run_command(
        "collect", tmp_path / "news.jsonl", "--translate", "--translator", tiny_translator
    )
    english = {
        "title_en": phrase_book[second],
        "text_en": "The bridge closed yesterday. Nobody was hurt.",
    }
    assert json.loads(done.stdout).items() >= (row | english | {"lang": "de"}).items()
    assert done.stderr == "Read 1 article.\n"
