import textwrap

import pytest

from samestory.sources.options import ReadCounts
from samestory.sources.reading import read_articles

HEADLINES = ["Dyke holds after a night of storms", "U.S. ports reopen", "Who pays for the pier?"]
PROSE = (
    "The dyke held on Tuesday after the water rose by three metres overnight. Crews had stacked "
    "sandbags since noon, and the mayor said that nobody had to leave home. The road stays shut."
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8")
        counts = ReadCounts()
        return list(read_articles([tmp_path / "a.txt"], counts=counts)), list(counts.notices)

    return read


@pytest.mark.parametrize(
    "form", ["{}\n{}\n{}", "Headline\n{}\n\n{}\n\n{}\n", "1. {}\n2. {}\n3. {}"]
)
def test_a_headline_a_line(read, form):
    articles, notices = read(form.format(*HEADLINES))
    assert ([a.title for a in articles], notices) == (HEADLINES, ["headlines"])


@pytest.mark.parametrize(("label", "rule"), [("", "\n-----\n"), ("Title: ", "\n\n")])
def test_articles_that_are_plainly_divided(read, label, rule):
    articles, notices = read(rule.join(f"{label}{title}\n{PROSE}" for title in HEADLINES))
    assert [(a.title, a.text) for a in articles] == [(title, PROSE) for title in HEADLINES]
    assert notices == ["divided"]


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(f"{title}\n{PROSE}" for title in HEADLINES),
        "\n".join(f"Headline number {n} ends with a stop." for n in range(9)),
        "\n".join(HEADLINES[:2]),
        "\n".join([*HEADLINES, "One last headline ends with a stop."]),
        f"{HEADLINES[0]}\n{PROSE}\n---\nWHO PAYS\n{PROSE}\n---\nWHAT NEXT\n{PROSE}",
        *(rule.join(f"{t}\n{PROSE}" for t in HEADLINES[:2]) for rule in ("\n\n", "\n***\n", "\f")),
        f"{HEADLINES[0]}\nBy Ann Holm\n5 March 2024",
        "\n".join(["Nine dykes", "These held.", *(f"{n}. Dyke number {n}" for n in range(9))]),
        "Der Deich\nWasser stieg über\nNacht am\nHafen um drei\nMeter und fiel\nStunden später.",
        "ปิดสะพาน\nสภาเมืองลงมติให้ปิดสะพานเก่า\nประชาชนควรใช้เส้นทางอื่น",
        "\n".join([f"{PROSE} " * 6 + PROSE] * 3),
    ],
)
def test_what_may_be_several_articles_is_noted(read, text):
    articles, notices = read(text)
    assert ([a.text for a in articles], notices) == ([text], ["undivided"])


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADLINES[0]}\n\n{PROSE}\n\n{PROSE}",
        f"{HEADLINES[0]}\nSource: Wire\n\n{PROSE}\n\n{PROSE}\n\nBy Ann Holm",
        f"{HEADLINES[0]}\n{PROSE}\n***\n{PROSE}",
        f"{HEADLINES[0]}\n{PROSE}\n---\nAbout the Dyke Board\n{PROSE}",
        f"{HEADLINES[0]}\nThe dyke held.\nCrews stacked sandbags.\nThe road stays shut.",
        f"{HEADLINES[0]}\n{PROSE}\n---\nMore news: https://a.test\n{PROSE}",
        f"{HEADLINES[0]}\n{PROSE}\n{PROSE}\nTitle: The Dyke Book\n{PROSE}",
        "ግድቡ ቆመ\nውሃው ሌሊት ጨመረ።\nማንም አልተጎዳም።\nመንገዱ ተዘግቷል።",
        textwrap.fill(f"{PROSE} " * 3, 60),
        textwrap.fill("堤防在夜間水位上漲三公尺後仍然穩固。市長表示沒有人需要撤離。" * 5, 25),
    ],
)
def test_prose_is_one_article(read, text):
    articles, notices = read(text)
    assert ([a.text for a in articles], notices) == ([text], [])
