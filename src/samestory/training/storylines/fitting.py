"""Fits the network to the choices that linking meets, including those that its own errors cause."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samestory.models.protocol import Rows
from samestory.stories.linkage import roots
from samestory.stories.storylines.features import FEATURES, pair_features
from samestory.stories.storylines.linking import Linker, Scorer
from samestory.stories.storylines.network import Network
from samestory.stories.storylines.profiles import count_frequencies
from samestory.training.storylines.sampling import Collection

_HIDDEN = (48, 24)
_PAIRS_OF_A_SHAPE = 12_000
# Two stories that are in no known affair are mostly not in one, but many are among headlines.
_WEIGHT_OF_UNKNOWN = (0.25, 0.04)
_NOISE, _EMPHASIS = 0.15, 0.9
_BATCH = 512

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Examples:
    features: Floats
    targets: Floats
    """The share of the pairs of stories across two profiles that are in one affair."""
    weights: Floats


class _Recorder(Linker):
    """Links a labelled collection and keeps every pair that it scores. Without a scorer it
    follows the labels."""

    def __init__(self, collection: Collection, scorer: Scorer | None) -> None:
        profiles = collection.profiles.copy()
        count_frequencies(profiles)
        super().__init__(profiles, len(profiles), scorer or _by_cosine)
        self.follows_labels = scorer is None
        self.affair, self.mass = collection.affair, profiles["mass"].copy()
        is_dense = collection.shape.startswith("headlines")
        self.weight_of_unknown = _WEIGHT_OF_UNKNOWN[is_dense]
        self.examples: list[Examples] = []

    def score(self, small: Rows, large: Rows) -> Floats:
        holder, known = roots(self.parent), self.affair >= 0
        shares = self.mass / self.profiles["mass"][holder]
        affairs = csr_array(
            (shares[known], (holder[known], self.affair[known])),
            shape=(len(holder), self.affair.max() + 2),
        )
        unknown = np.bincount(holder, shares * ~known, len(holder))
        labelled = 1 - (1 - self.weight_of_unknown) * unknown[small] * unknown[large]
        targets = ((affairs[small] * affairs[large]).sum(1) / labelled).clip(0, 1)
        features = pair_features(self.profiles, self.rarity, self.collection, small, large)
        # A choice about many articles matters more.
        weights = labelled * np.minimum(self.profiles["mass"][small], 60) ** _EMPHASIS
        self.examples.append(Examples(features, targets.astype("f"), weights.astype("f")))
        links = self.scorer(features)
        return (links * targets).astype("f") if self.follows_labels else links


def _by_cosine(features: Floats) -> Floats:
    return np.asarray(0.55 + features[:, FEATURES.index("rare_cosine")] / 2, np.float32)


def gather(
    collections: Iterable[Collection],
    scorer: Scorer | None,
    weight_of: Callable[[str], float],
    random: np.random.Generator,
) -> list[Examples]:
    """A sample of the pairs met in each shape of collection."""
    by_shape: defaultdict[str, list[Examples]] = defaultdict(list)
    for collection in collections:
        recorder = _Recorder(collection, scorer)
        recorder.run()
        by_shape[collection.shape] += recorder.examples
    samples = []
    for shape, parts in by_shape.items():
        met = _joined(parts)
        if total := met.weights.sum(dtype=np.float64):
            rows = random.choice(len(met.weights), _PAIRS_OF_A_SHAPE, p=met.weights / total)
            weights = np.full(len(rows), weight_of(shape), np.float32)
            samples.append(Examples(met.features[rows], met.targets[rows], weights))
    return samples


def fit(parts: list[Examples], seed: int, members: int, steps: int) -> Network:
    examples = _joined(parts)
    mean, spread = examples.features.mean(0), examples.features.std(0) + 1e-3
    features = torch.from_numpy((examples.features - mean) / spread)
    targets, weights = torch.from_numpy(examples.targets), torch.from_numpy(examples.weights)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    layers = [
        ((2 * torch.rand(members, rows, outputs) - 1) / inputs**0.5).requires_grad_()
        for inputs, outputs in pairwise((len(FEATURES), *_HIDDEN, 1))
        for rows in (inputs, 1)
    ]
    w1, b1, w2, b2, w3, b3 = layers
    optimiser = torch.optim.AdamW(layers, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(targets), (members, _BATCH))
        # Noise keeps it from telling the datasets apart by trifles, which another model changes.
        noisy = features[rows] + _NOISE * torch.randn(_BATCH, len(FEATURES))
        logits = ((noisy @ w1 + b1).relu() @ w2 + b2).relu() @ w3 + b3
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits[..., 0], targets[rows], weights[rows]
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    first, bias, *rest = (layer.detach().numpy() for layer in layers)
    return Network(first / spread[:, None], bias - (mean / spread)[None] @ first, *rest)


def _joined(parts: list[Examples]) -> Examples:
    return Examples(
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )
