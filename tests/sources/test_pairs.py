import pytest

from samestory.errors import InputError
from samestory.sources.options import ReadCounts
from samestory.sources.tables.pairs import read_pairs


@pytest.fixture
def pairs(tmp_path):
    def pairs(content, name="pairs.csv"):
        (tmp_path / name).write_text(content)
        return read_pairs(tmp_path / name, counts=ReadCounts())

    return pairs


def test_pair_id(pairs):
    [pair] = pairs("My pairs\n\nPair ID;Overall\n007_8;1,5\n;\n")
    assert (pair.id1, pair.id2, pair.columns) == ("007", "8", {"Pair ID": "007_8"})
    assert pair.row["Overall"] == "1,5"
    assert pair.origin.endswith("pairs.csv, row 4")


def test_two_id_columns_keep_their_types(pairs):
    [pair] = pairs('{"id1": 7, "id2": "a_b"}', "pairs.jsonl")
    assert (pair.id1, pair.id2, pair.columns) == ("7", "a_b", {"id1": 7, "id2": "a_b"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("pair_id\n1_2\na_b_c\n", "row 3.*id1 and id2"),
        ("id1,id2\n1,\n", "row 2 has an empty id2"),
        ("left,right\n1,2\n", "'left', 'right'"),
    ],
)
def test_bad_pairs(pairs, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content)
