import numpy as np
import pytest

from samestory.stories.extending import extend


class Table:
    """Articles whose links are given."""

    def __init__(self, links):
        self.links = np.array(links, np.float32)
        self.vectors = np.ones((len(links), 64), np.int8)
        self.days = np.zeros(len(links))

    def link(self, left, right):
        return self.links[left, right]


@pytest.mark.parametrize(
    ("link", "second_is_stored", "together"),
    [(0.55, False, False), (0.63, False, True), (0.63, True, False), (0.8, True, True)],
)
def test_stored_stories_need_a_surer_link_than_a_new_article(link, second_is_stored, together):
    encoded = Table([[1, link, 0.99], [link, 1, link], [0.99, link, 1]])
    stored, nothing = np.array([False, second_is_stored, True]), np.empty(0, np.int64)
    new, known = np.array([0, 0]), np.array([1, 2])
    stories = extend(encoded, np.arange(3), stored, new, known, (nothing, nothing), [], 0.5)
    assert stories[0] == stories[2]
    assert (stories[1] == stories[2]) == together


def test_a_stored_fragment_joins_a_large_story_at_the_usual_link():
    links = np.full((8, 8), 0.99)
    links[1, :] = links[:, 1] = 0.55
    parts, nothing = np.array([0, 1, 2, 2, 2, 2, 2, 2]), np.empty(0, np.int64)
    new, known = np.array([0, 0]), np.array([1, 2])
    stories = extend(Table(links), parts, parts > 0, new, known, (nothing, nothing), [], 0.5)
    assert len(set(stories)) == 1
