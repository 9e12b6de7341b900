import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.models.sentences import split_sentences


@pytest.mark.parametrize(
    ("between", "sentences"),
    [
        (" ", ["Dr. J. Okoye met Sen. Hale in the U.S. on Monday.", '"It is over."', "Why?"]),
        (" ", ["Am 3. Mai stieg der Pegel um 1.5 Meter.", "40 Häuser wurden geräumt."]),
        (" ", ["Погибли три человека, т. е. меньше, чем думали.", "Поиски идут."]),
        ("", ["他说：“桥已经关闭。”", "交通中断！", "没有人受伤"]),
        (" ", ["पुल बंद है।", "कोई घायल नहीं हुआ।"]),
        (" ", ["هل أغلق الجسر؟", "نعم، أغلق أمس.", "لم يصب أحد."]),
        (" ", ["பாலம் மூடப்பட்டது.", "யாரும் காயமடையவில்லை."]),
        (" ", ["ხიდი დაიკეტა.", "არავინ დაშავებულა."]),
        ("\n\n", ["A heading", "the next line, from the U.S.", "The last"]),
        ("", []),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(between, sentences):
    assert split_sentences(between.join(sentences)) == sentences


@settings(derandomize=True)
@given(st.text('aB3.!?。” \n"', max_size=40))
def test_nothing_but_space_is_lost(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
