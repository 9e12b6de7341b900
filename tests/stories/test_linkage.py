import itertools

import numpy as np
import pytest

from samestory.stories.linkage import average_linkage, components


def one_merge_at_a_time(links, threshold):
    groups = [[node] for node in range(len(links))]
    while len(groups) > 1:
        mean, a, b = max(
            (links[np.ix_(a, b)].mean(), a, b) for a, b in itertools.combinations(groups, 2)
        )
        if mean < threshold:
            break
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    return {frozenset(group) for group in groups}


def groups_of(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_merging_the_best_pair_each_time(seed):
    rng = np.random.default_rng(seed)
    links = np.triu(rng.random((14, 14)) * (rng.random((14, 14)) < 0.6), 1)
    left, right = np.nonzero(links)
    labels = average_linkage(np.ones(14, np.int64), left, right, links[left, right], 0.3)
    assert groups_of(labels) == one_merge_at_a_time(links + links.T, 0.3)


def test_one_bridge_does_not_chain_two_groups():
    edges = [*itertools.combinations((0, 1, 2), 2), *itertools.combinations((3, 4, 5), 2)]
    left, right = np.array(edges + [(node, 6) for node in range(6)]).T
    links = np.array([0.95] * 6 + [0.9] * 6)
    labels = average_linkage(np.ones(7, np.int64), left, right, links, 0.5)
    assert labels[0] != labels[3]
    assert len(set(labels)) == 2


def test_components_follow_chains():
    labels = components(6, np.array([4, 3, 1]), np.array([5, 4, 5]))
    assert labels.tolist() == [0, 1, 2, 1, 1, 1]
