import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.cleaning.characters import repair, repair_line


@pytest.mark.parametrize(
    ("dirty", "expected"),
    [
        ("Bun\xaddes\u200btag\ufeff", "Bundestag"),
        ("a\xa0 b\t\tc \r\n \r\n\r\n\r\nd\re", "a b c\n\nd\ne"),
        ("Tom &amp;amp; Jerry&#8217;s &eacute;clair&nbsp;bar", "Tom & Jerry’s éclair bar"),
        ('<p>One <a href="/x">link</a>.</p><p>Two<br/>three</p>', "One link.\n\nTwo\nthree"),
        ("&lt;b&gt;Bold&lt;/b&gt;<script>go()</script>", "Bold"),
        ("Rain , wind and snow . More later", "Rain, wind and snow. More later"),
        ("Cafe\u0301 ﬁre ２０２４年，", "Café fire 2024年，"),
        ("cut emoji \ud83d here", "cut emoji here"),
    ],
)
def test_repairs(dirty, expected):
    assert repair(dirty) == expected


@pytest.mark.parametrize(
    "text",
    [
        "if a < b and c > d, AT&T wins: see /x?a=1&copy=2",
        "می\u200cخواهم",
        "Ç’a été « la vérité…», à São Paulo",
        "Þýskaland býður nýja lausn á því",
        "Nový výrobní závod v Plzni",
        "He paused . . . and went on",
    ],
)
def test_leaves_good_text_alone(text):
    assert repair(text) == text


@pytest.mark.parametrize(
    ("text", "written", "read"),
    [
        ("Überflutung in Köln: Straßen gesperrt", "utf-8", "cp1252"),
        ("It’s over", "utf-8", "cp1252"),
        ("Пожар на складе потушен", "utf-8", "latin-1"),
        ("Пожар на складе потушен", "utf-8", "cp1251"),
        ("東京で大雪、交通が混乱", "utf-8", "latin-1"),
        ("حريق في ميناء المدينة", "utf-8", "latin-1"),
    ],
)
def test_undoes_mojibake(text, written, read):
    assert repair(text.encode(written).decode(read)) == text


PIECES = ["&", "amp;", "lt;", "<", "p>", " ", "\n", "\r", "\xa0", "\u200b", "e", "\u0301", ",", "é"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)))
def test_repair_is_stable_and_tidy(text):
    repaired = repair(text)
    assert repair(repaired) == repaired
    assert unicodedata.is_normalized("NFC", repaired)
    assert "  " not in repaired
    assert "\n" not in repair_line(text)
