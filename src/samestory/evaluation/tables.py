"""An evaluation as tables and notes of plain text, for the terminal and the report alike."""

from dataclasses import dataclass

from samestory.evaluation.metrics import PairScores
from samestory.evaluation.pairs import PairEvaluation
from samestory.evaluation.story_files import StoryEvaluation
from samestory.plurals import counted

PAIR_LEGEND = (
    "F1 1: 'same' against the rest. F1 1+2: 'same' and 'close' against the rest. "
    "JS: Jensen-Shannon divergence of the classes, in bits. A dash: undefined for these pairs."
)
_PAIR_HEADERS = ("pairs", "r", "95% interval", "micro F1", "macro F1", "F1 1", "F1 1+2", "JS")


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]


def pair_tables(result: PairEvaluation) -> list[Table]:
    whole = {"all": result.all, "scored": result.scored}
    if result.with_bodies:
        whole["with bodies"] = result.with_bodies
    sections = {"Pairs": whole}
    if result.language_pairs:
        sections["Scored pairs by subset"] = result.subsets
        sections["Scored pairs by language pair"] = result.language_pairs
    return [
        Table(title, ("", *_PAIR_HEADERS), [_pair_row(*group) for group in groups.items()])
        for title, groups in sections.items()
    ]


def pair_notes(result: PairEvaluation) -> list[str]:
    counts = result.counts
    return _notes(
        ("Gold pairs with no score or with a problem (only in 'all')", counts.unscored),
        ("Gold pairs that the predictions lack (only in 'all')", counts.missing),
        ("Gold rows that repeat a pair (each counts)", counts.repeated),
        ("Predictions that the gold lacks (left out)", counts.unlabelled),
        ("Scores below 1 or above 4 (each is in the nearest class)", counts.off_scale),
        ("Scored pairs without url1_lang and url2_lang in the gold", counts.without_languages),
    )


def story_table(result: StoryEvaluation) -> Table:
    scores, plurals = result.scores, {"story": "stories", "storyline": "storylines"}
    gold = counted(
        scores.gold_stories, f"gold {result.gold_level}", f"gold {plurals[result.gold_level]}"
    )
    found = "" if result.level == result.gold_level else f"{plurals[result.level]} "
    return Table(
        f"{counted(scores.articles, 'article')} in {scores.predicted_stories:,} predicted "
        f"{found}and {gold}",
        ("", "precision", "recall", "F1"),
        [
            (name, *map(_decimal, (measure.precision, measure.recall, measure.f1)))
            for name, measure in (("B-cubed", scores.bcubed), ("pairwise", scores.pairwise))
        ],
    )


def story_notes(result: StoryEvaluation) -> list[str]:
    counts, level = result.counts, result.level
    return _notes(
        (f"Articles with no predicted {level} (each is its own)", counts.without_story),
        (f"Articles with no gold {result.gold_level} (each is its own)", counts.without_gold_story),
        (f"Gold articles that the predictions lack (each is its own {level})", counts.missing),
        ("Predicted articles that the gold lacks (left out)", counts.unlabelled),
    )


def _notes(*tallies: tuple[str, int]) -> list[str]:
    return [f"{what}: {count:,}." for what, count in tallies if count]


def _pair_row(name: str, scores: PairScores) -> tuple[str, ...]:
    interval = scores.pearson_interval
    return (
        name,
        f"{scores.pairs:,}",
        _decimal(scores.pearson),
        ", ".join(map(_decimal, interval)) if interval else "-",
        *map(_decimal, (scores.micro_f1, scores.macro_f1, scores.f1_same, scores.f1_same_or_close)),
        f"{scores.js_divergence:.4f}",
    )


def _decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
