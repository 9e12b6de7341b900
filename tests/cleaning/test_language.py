import json
from pathlib import Path

import numpy as np
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from samestory.article import Article
from samestory.cleaning import language as detection
from samestory.cleaning.language import detect_language, detect_languages

EXAMPLES = Path(__file__).parents[2] / "examples/articles.jsonl"


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("Council closes the swimming pool after nine years", "en"),
        ("Stadtrat schließt das Schwimmbad nach neun Jahren", "de"),
        ("El ayuntamiento cierra la piscina tras nueve años", "es"),
        ("Городской совет закрыл бассейн спустя девять лет", "ru"),
        ("Belediye yüzme havuzunu dokuz yıl sonra kapattı", "tr"),
        ("市议会决定关闭游泳池", "zh"),
    ],
)
def test_detects_headlines_in_either_case(title, language):
    assert detect_language(Article(title=title)) == language
    assert detect_language(Article(title=title.upper())) == language


def test_the_hint_decides_only_what_the_text_leaves_open():
    german = "Der Stadtrat hat am Montag beschlossen, das Schwimmbad zu schließen."
    assert detect_language(Article(text=german, lang="en")) == "de"
    assert detect_language(Article(title="Hotel Europa", lang="pt-BR")) == "pt"
    assert detect_language(Article(title="2:1", lang="it")) == "it"
    assert detect_language(Article(title="2:1")) is None


def test_many_at_once_get_what_each_gets_alone():
    rows = map(json.loads, EXAMPLES.read_text(encoding="utf-8").splitlines())
    articles = [Article(title=row["title"]) for row in rows] + [Article(), Article(lang="xx")]
    assert detect_languages(articles * 30) == [detect_language(a) for a in articles] * 30


def test_the_compiled_scores_are_those_of_py3langid():
    text = "der stadtrat schließt das bad, городской совет закрыл бассейн, das bad"
    expected = dict(LanguageIdentifier.from_model_file(MODEL_FILE).rank(text))
    languages, tables = detection.load_detector()
    codes = np.frombuffer(text.encode(), np.uint8)
    [scores] = detection._scores(codes, np.array([0, len(codes)]), tables)
    for code in ("sv", "bg", "fi"):
        assert scores[languages.index(code)] == pytest.approx(expected[code], rel=1e-4)


def test_a_misread_headline_gives_a_large_story_no_second_language():
    misread = Article(title="Zachary Nowak weds Kaya")
    foreign = Article(title="Stadtrat schließt das Schwimmbad nach neun Jahren")
    story = [Article(title="Council closes the swimming pool after nine years")] * 40
    assert detect_language(misread) != "en"
    assert detection.detect_in_story([*story, misread, foreign])[-2:] == ["en", "de"]
