"""Tables of pairs with scores on them: people's labels and a model's predictions."""

import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from samestory.errors import InputError
from samestory.evaluation.matching import Ids
from samestory.models.scale import DIMENSIONS
from samestory.sources.identity import language_code
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.cells import cell_label
from samestory.sources.tables.columns import find_cell
from samestory.sources.tables.pairs import Pair, read_pairs

# SemEval's training file spells the dimensions out; its test file shortens three of them.
_SHORT_HEADERS = {"geography": "geo", "entities": "ent", "narrative": "nar"}
_NUMBER_MARKS = str.maketrans(",\N{ARABIC DECIMAL SEPARATOR}\N{MINUS SIGN}", "..-")


@dataclass(frozen=True, slots=True)
class LabelledPair:
    id1: str
    id2: str
    lang1: str | None
    lang2: str | None
    overall: float
    dimensions: dict[str, float | None]
    """Every name in `DIMENSIONS`, in that order; None where the file has no such label."""
    fold: int | None
    origin: str

    @property
    def ids(self) -> Ids:
        return self.id1, self.id2


@dataclass(frozen=True, slots=True)
class Prediction:
    id1: str
    id2: str
    overall: float | None
    scored: bool
    """False when there is no score, or only the stand-in that `score --fill` writes."""
    bodies: bool | None
    """Whether both articles have a text; None where the file does not say."""
    origin: str

    @property
    def ids(self) -> Ids:
        return self.id1, self.id2


def read_labelled_pairs(
    path: str | Path, counts: ReadCounts | None = None, encoding: str | None = None
) -> list[LabelledPair]:
    """One labelled pair for each row, in order, repeats included."""
    labelled = []
    for pair in _read_some_pairs(path, counts, encoding):
        cells = _Cells(pair)
        overall = cells.label("overall")
        if overall is None:
            raise InputError(f"{pair.origin}: there is no label in the column Overall.")
        fold = cells.number("fold")
        labelled.append(
            LabelledPair(
                pair.id1,
                pair.id2,
                cells.language("url1_lang", "lang1"),
                cells.language("url2_lang", "lang2"),
                overall,
                {name: cells.dimension(name) for name in DIMENSIONS},
                None if fold is None else int(fold),
                pair.origin,
            )
        )
    return labelled


def read_predictions(path: str | Path, counts: ReadCounts | None = None) -> list[Prediction]:
    """The rows that `score` writes. Another system's scores may lie outside the scale."""
    predictions = []
    for pair in _read_some_pairs(path, counts):
        cells = _Cells(pair)
        overall = cells.number("overall")
        scored = overall is not None and cells.word("problem") is None
        predictions.append(
            Prediction(pair.id1, pair.id2, overall, scored, cells.flag("bodies"), pair.origin)
        )
    if not any(prediction.scored for prediction in predictions):
        raise InputError(f"{path}: no pair has a score in the column Overall and no problem.")
    return predictions


def _read_some_pairs(
    path: str | Path, counts: ReadCounts | None, encoding: str | None = None
) -> list[Pair]:
    pairs = read_pairs(path, ReadOptions(encoding=encoding), counts)
    if not pairs:
        raise InputError(f"{path}: there are no pairs in it.")
    return pairs


class _Cells:
    """A pair's row, read by header however that is spelled."""

    def __init__(self, pair: Pair) -> None:
        self._origin = pair.origin
        self._row = pair.row

    def word(self, *headers: str) -> str | None:
        words = (cell_label(find_cell(self._row, header)) for header in headers)
        return next((word.lower() for word in words if word), None)

    def language(self, *headers: str) -> str | None:
        word = self.word(*headers)
        return word and language_code(word)

    def number(self, *headers: str) -> float | None:
        if (word := self.word(*headers)) is None:
            return None
        try:
            number = float(unicodedata.normalize("NFKC", word).translate(_NUMBER_MARKS))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self._error(headers[0], word, "a number")
        return number

    def dimension(self, name: str) -> float | None:
        """SemEval's test file has values up to 5. Being off the scale, they are no rating."""
        headers = (name, _SHORT_HEADERS.get(name, name))
        return None if 4 < (self.number(*headers) or 0) <= 5 else self.label(*headers)

    def label(self, *headers: str) -> float | None:
        number = self.number(*headers)
        if number is not None and not 1 <= number <= 4:
            raise self._error(headers[0], f"{number:g}", "a score from 1 to 4")
        return number

    def flag(self, header: str) -> bool | None:
        word = self.word(header)
        if word not in (None, "true", "false", "1", "0"):
            raise self._error(header, word, "true or false")
        return None if word is None else word in ("true", "1")

    def _error(self, header: str, word: str, expected: str) -> InputError:
        return InputError(
            f"{self._origin}: {header.capitalize()} is {word[:40]!r}, which is not {expected}."
        )
