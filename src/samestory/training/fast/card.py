"""The card of a trained model: its sources, their licences, its command and its scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samestory.evaluation.metrics import calibration_error, pearson
from samestory.models.scale import CUTS
from samestory.training.cards import figure, markdown_table, model_card
from samestory.training.fast.examples import Example
from samestory.training.fast.rated_examples import has_bodies
from samestory.training.fast.recipe import HeldAside

_SOURCES = """\
| source | used for | licence |
| --- | --- | --- |
| LaBSE (Feng et al., 2022) | the words and their vectors | Apache-2.0 |
| XLM-R (Conneau et al., 2020) | lists of Thai, Lao, Khmer and Burmese words | MIT |
| wordfreq (Robyn Speer) | words and their frequencies | CC BY-SA 4.0 |
| CC-CEDICT (MDBG) | English senses of Chinese words | CC BY-SA 4.0 |
| GeoNames | place names and their countries | CC BY 4.0 |
| Unicode CLDR | countries, weekdays and months | Unicode-3.0 |
| SemEval-2022 Task 8 (Chen et al., 2022) | its annotators' ratings | Zenodo record 6507872 |
| AllSides, through NeuS (Lee et al., 2022) and Baly et al., 2020 | stories | see those releases |
| ECB+ (Cybulska and Vossen, 2014) | look-alike events | CC BY 3.0 |
| NTREX (Federmann et al., 2022) | translations; word frequencies | CC BY-SA 4.0 |
| UCI News Aggregator (Gasparetti, 2016) | weights of headline terms | see the UCI repository |
| Telegram's 2019 Data Clustering Contest | word counts; model-labelled stories | see the contest |

The articles belong to their publishers, and the model holds none of their text. Its lexicon
derives from CC BY-SA data, so the model's files are under CC BY-SA 4.0.
"""


def score_table(
    rated: Sequence[Example], held_aside: HeldAside, before: NDArray[np.float64] | None
) -> str:
    """Pearson's r on pairs held aside, beside that of the model that training started from."""
    gold = np.array([pair.overall for pair in rated])
    everything = np.ones(len(rated), bool)
    subsets = {
        "all pairs": everything,
        "pairs with two bodies": np.array([has_bodies(pair) for pair in rated]),
    }
    rows: list[tuple[str, ...]] = [("Pearson's r, held aside", "pairs", "before", "after")]
    for name, chosen in subsets.items():
        old = None if before is None else before[chosen]
        found = (_figure(scores, gold[chosen]) for scores in (old, held_aside.overall[chosen]))
        rows.append((name, f"{chosen.sum():,}", *found))
    alone = _figure(held_aside.headlines_only, gold)
    rows.append(("all pairs, from headlines alone", f"{len(gold):,}", "", alone))
    if before is None:
        rows = [(name, count, after.replace("after", "r")) for name, count, _, after in rows]
    error = calibration_error(held_aside.probability, gold < CUTS[1])
    table = markdown_table(rows[0], rows[1:])
    return f"{table}\nThe calibration error of the probability is {error:.3f}.\n"


def write_card(command: str, scores: str, adapted: bool) -> str:
    origin = (
        "The built-in `fast` model, with its scores adapted to the pairs that the command names."
        if adapted
        else "A lexicon of word vectors shared across languages, and two small networks: one "
        "scores a pair, and one links articles into stories."
    )
    method = "Five-fold cross-validation on the rated pairs, with repeated pairs averaged."
    return model_card("fast", origin, command, f"{method}\n\n{scores}", _SOURCES)


def _figure(scores: NDArray[np.float64] | None, gold: NDArray[np.float64]) -> str:
    return figure(None if scores is None or len(gold) < 2 else pearson(scores, gold))
