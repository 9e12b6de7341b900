import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.models.evidence import Clash, Evidence, Match
from samestory.web.marking import Piece, findings, mark


@pytest.mark.parametrize(
    ("text", "phrases", "expected"),
    [
        ("5 died in a 5.9 quake at 15, or 0,5.", ["5"], "[5] died in a 5.9 quake at 15, or 0,5."),
        ("They won 2:1", ["2", "1"], "They won [2]:[1]"),
        ("Iran and Iranian ships, Iran's", ["Iran"], "[Iran] and Iranian ships, [Iran]'s"),
        ("New York, York", ["York", "New York"], "[New York], [York]"),
        ("中国成都市的12家医院", ["成都", "12"], "中国[成都]市的[12]家医院"),
        ("المصرف في مصر، اليوم", ["مصر"], "المصرف في [مصر]، اليوم"),
        ("C++ (or not)", ["C++", "("], "[C++] [(]or not)"),
    ],
)
def test_whole_phrases_are_marked(text, phrases, expected):
    pieces = mark(text, [Piece(phrase, "shared") for phrase in phrases])
    assert "".join(f"[{p.text}]" if p.role else p.text for p in pieces) == expected


def test_each_side_gets_its_own_spelling_under_one_key():
    evidence = Evidence({"places": [Match("Izmir", "Измир")]}, {"numbers": Clash(["3"], ["7"])})
    a, b = findings(evidence, "a"), findings(evidence, "b")
    assert [(piece.text, piece.role) for piece in b] == [("Измир", "shared"), ("7", "clash")]
    assert [piece.key for piece in a] == [piece.key for piece in b]


@settings(derandomize=True)
@given(st.text("ab1. 成"), st.lists(st.text("ab1. 成", max_size=3)))
def test_marking_never_changes_the_text(text, phrases):
    pieces = mark(text, [Piece(phrase, "shared") for phrase in phrases])
    assert "".join(piece.text for piece in pieces) == text
