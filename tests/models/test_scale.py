import pytest

from samestory.models.scale import label_of


@pytest.mark.parametrize(
    ("score", "label"),
    [(1, "same"), (1.49, "same"), (1.5, "close"), (2.5, "different"), (3.5, "unrelated")],
)
def test_halves_go_up(score, label):
    assert label_of(score) == label
