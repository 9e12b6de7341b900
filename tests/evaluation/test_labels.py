import pytest

from samestory.errors import InputError
from samestory.evaluation.labels import read_labelled_pairs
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
