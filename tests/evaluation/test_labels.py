import pytest

from samestory.errors import InputError
from samestory.evaluation.labels import read_labelled_pairs, read_predictions
from samestory.models.scale import DIMENSIONS


def read(tmp_path, text):
    path = tmp_path / "gold.csv"
    path.write_text(text)
    return read_labelled_pairs(path)


@pytest.mark.parametrize(
    "headers",
    ["Geography,Entities,Time,Narrative,Overall,Style,Tone", "GEO,ENT,TIME,NAR,Overall,STYLE,TONE"],
)
def test_both_spellings_of_the_semeval_headers(tmp_path, headers):
    [pair] = read(
        tmp_path, f"url1_lang,url2_lang,pair_id,{headers},fold\nde,en,007_8,1,2,3,4,2.5,1.5,3.5,0\n"
    )
    assert (pair.id1, pair.id2, pair.lang1, pair.lang2) == ("007", "8", "de", "en")
    assert (pair.overall, pair.fold) == (2.5, 0)
    assert pair.dimensions == dict(zip(DIMENSIONS, (1, 2, 3, 4, 1.5, 3.5), strict=True))


def test_what_is_absent_is_none(tmp_path):
    [pair] = read(tmp_path, "id1;id2;overall;Tone\na_1;b;3,5;\n")
    assert (pair.id1, pair.overall, pair.lang1, pair.fold) == ("a_1", 3.5, None, None)
    assert pair.dimensions == dict.fromkeys(DIMENSIONS)


@pytest.mark.parametrize(
    ("label", "cause"),
    [("", "no label"), ("high", "not a number"), ("inf", "not a number"), ("0", "from 1 to 4")],
)
def test_a_bad_label_names_file_row_and_cause(tmp_path, label, cause):
    with pytest.raises(InputError, match=rf"gold\.csv, row 3: .*{cause}"):
        read(tmp_path, f"id1,id2,Overall\na,b,1\nc,d,{label}\n")


def test_a_dimension_of_five_is_no_rating(tmp_path):
    (tmp_path / "gold.csv").write_text("pair_id,GEO,ENT,Overall\n1_2,5,2,3\n")
    [pair] = read_labelled_pairs(tmp_path / "gold.csv")
    assert (pair.dimensions["geography"], pair.dimensions["entities"]) == (None, 2)


def test_headers_in_words_and_numbers_as_they_are_typed(tmp_path):
    text = (
        "Url1 Lang,URL2-lang,Pair Id,Overall (mean),Geography,Tone\nde,en,1_2,２．５,#DIV/0!,١٫٥\n"
    )
    (tmp_path / "gold.csv").write_text(text, encoding="utf-8")
    [pair] = read_labelled_pairs(tmp_path / "gold.csv")
    assert (pair.lang1, pair.lang2, pair.overall) == ("de", "en", 2.5)
    assert (pair.dimensions["geography"], pair.dimensions["tone"]) == (None, 1.5)


def test_a_prediction_with_a_typographic_minus(tmp_path):
    (tmp_path / "p.csv").write_text("pair_id,Overall\n1_2,\N{MINUS SIGN}0.25\n", encoding="utf-8")
    assert [row.overall for row in read_predictions(tmp_path / "p.csv")] == [-0.25]


def test_a_note_on_the_file_reaches_a_python_caller(tmp_path):
    with pytest.warns(UserWarning, match="row 2 has only 2 of the header's 3 cells"):
        read(tmp_path, "pair_id,Overall,Tone\n1_2,3\n")
