"""An evaluation of pairs as one HTML page that loads nothing and runs no script."""

from collections.abc import Mapping
from html import escape

from samestory.evaluation.figures import Bar, bar_figure, confusion_figure, distribution_figure
from samestory.evaluation.pairs import PairEvaluation
from samestory.evaluation.tables import PAIR_LEGEND, Table, pair_notes, pair_tables

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>samestory: evaluation of pairs</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2630; background: white;
       max-width: 1100px; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .4rem; }
p { color: #55606c; margin: .3rem 0; overflow-wrap: anywhere; }
section { display: flex; flex-wrap: wrap; gap: 1rem 1.6rem; overflow-x: auto; }
figure { margin: .6rem 0 0; max-width: 100%; break-inside: avoid; }
figcaption { font-weight: 600; margin-bottom: .5rem; }
svg { max-width: 100%; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: right; white-space: nowrap; padding: .25rem .6rem;
         border-bottom: 1px solid #e1e5ea; }
tr > :first-child { text-align: left; width: 7rem; }
</style>"""
_SUBSET_CAPTIONS = {"MULTI": "Scored pairs", "SAME": "Same language", "CROSS": "Two languages"}


def render_report(result: PairEvaluation, subject: str) -> str:
    """The page. `subject` says what was measured against what."""
    whole, *breakdowns = map(_table, pair_tables(result))
    matrices = {
        f"{caption} ({result.subsets[name].pairs:,})": result.subsets[name].confusion
        for name, caption in _SUBSET_CAPTIONS.items()
        if name in result.subsets
    }
    parts = [
        _HEAD,
        "<h1>Evaluation of pairs</h1>",
        _paragraph(subject),
        whole,
        *map(_paragraph, [PAIR_LEGEND, *pair_notes(result)]),
        _figures(
            "Confusion matrices",
            "Each cell is shaded by its share of the gold class.",
            {caption: confusion_figure(matrix) for caption, matrix in matrices.items()},
        ),
        _figures(
            "Label distributions",
            "The share of the pairs in each class.",
            {caption: distribution_figure(matrix) for caption, matrix in matrices.items()},
        ),
    ]
    if result.language_pairs:
        groups = {f"{name} ({s.pairs:,})": s for name, s in result.language_pairs.items()}
        correlations = {name: Bar(s.pearson, s.pearson_interval) for name, s in groups.items()}
        accuracies = {name: Bar(s.accuracy) for name, s in groups.items()}
        parts.append(
            _figures(
                "Correlation and accuracy by language pair",
                "The number of scored pairs is in brackets.",
                {
                    "Pearson's r, with its 95% interval": bar_figure(correlations),
                    "Accuracy over the four classes": bar_figure(accuracies),
                },
            )
        )
    return "\n".join([*parts, *breakdowns, "</html>\n"])


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _figures(title: str, note: str, drawings: Mapping[str, str]) -> str:
    figures = "".join(
        f"<figure><figcaption>{escape(caption)}</figcaption>{drawing}</figure>"
        for caption, drawing in drawings.items()
    )
    return f"<h2>{escape(title)}</h2>{_paragraph(note)}<section>{figures}</section>"


def _table(table: Table) -> str:
    rows = "".join([_row("th", table.headers), *(_row("td", row) for row in table.rows)])
    return f"<h2>{escape(table.title)}</h2><section><table>{rows}</table></section>"


def _row(tag: str, cells: tuple[str, ...]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
