"""The figures of an evaluation, drawn as SVG so that they need no plotting library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from samestory.models.scale import LABELS

_BLUE, _GREY, _GRID, _INK = "#2563a8", "#a9b1bb", "#e1e5ea", "#1d2630"


@dataclass(frozen=True, slots=True)
class Bar:
    value: float | None
    interval: tuple[float, float] | None = None


def confusion_figure(confusion: Sequence[Sequence[int]]) -> str:
    """Counts, each shaded by its share of the gold class."""
    left, top, cell = 92, 42, 62
    side = cell * len(LABELS)
    parts = [_text(left + side / 2, 10, "predicted"), _text(left - 8, top - 12, "gold", "end")]
    for index, (label, counts) in enumerate(zip(LABELS, confusion, strict=True)):
        y = top + index * cell
        parts.append(_text(left + (index + 0.5) * cell, top - 12, label))
        parts.append(_text(left - 8, y + cell / 2, label, "end"))
        for column, count in enumerate(counts):
            x, share = left + column * cell, count / max(sum(counts), 1)
            ink = "white" if share > 0.65 else _INK
            parts.append(_box(x + 1, y + 1, cell - 2, cell - 2, _BLUE, 0.04 + 0.96 * share))
            parts.append(_text(x + cell / 2, y + cell / 2, f"{count:,}", fill=ink))
    return _svg(left + side, top + side, parts)


def distribution_figure(confusion: Sequence[Sequence[int]]) -> str:
    """The share of each class, gold beside predicted."""
    matrix = np.array(confusion) / np.sum(confusion)
    series = (("gold", _GREY, matrix.sum(axis=1)), ("predicted", _BLUE, matrix.sum(axis=0)))
    step, width, floor = 85, 34, 210
    scale = 160 / max(shares.max() for _, _, shares in series)
    parts = [_text((i + 0.5) * step, floor + 14, label) for i, label in enumerate(LABELS)]
    for side, (name, colour, shares) in enumerate(series):
        parts.append(_box(100 + side * 64, 4, 12, 12, colour))
        parts.append(_text(117 + side * 64, 10, name, "start"))
        for index, share in enumerate(shares):
            x, height = (index + 0.5) * step + (side - 1) * width, share * scale
            parts.append(_box(x + 1, floor - height, width - 2, height, colour))
            parts.append(_text(x + width / 2, floor - height - 9, f"{share:.0%}"))
    return _svg(step * len(LABELS), floor + 26, parts)


def bar_figure(bars: Mapping[str, Bar]) -> str:
    """A bar for each name, on an axis from 0 to 1, or from -1 where that is needed."""
    left, width, step = 130, 330, 22
    ends = [end for bar in bars.values() for end in (bar.value or 0, *(bar.interval or ()))]
    lowest = -1 if min(ends) < 0 else 0
    bottom = step * len(bars)

    def x_of(value: float) -> float:
        return left + width * (value - lowest) / (1 - lowest)

    parts = []
    for tick in np.linspace(lowest, 1, 5):
        parts.append(_box(x_of(tick) - 0.5, 0, 1, bottom, _GRID))
        parts.append(_text(x_of(tick), bottom + 12, f"{tick:g}"))
    for index, (name, bar) in enumerate(bars.items()):
        y = (index + 0.5) * step
        start, end = sorted((x_of(0), x_of(bar.value or 0)))
        parts.append(_text(left - 8, y, name, "end"))
        parts.append(_box(start, y - 7, end - start, 14, _BLUE, 0.6))
        if bar.interval:
            low, high = map(x_of, bar.interval)
            parts.append(_box(low, y - 1, high - low, 2, _INK))
        value = "-" if bar.value is None else f"{bar.value:.2f}"
        parts.append(_text(left + width + 44, y, value, "end"))
    return _svg(left + width + 46, bottom + 24, parts)


def _svg(width: int, height: int, parts: list[str]) -> str:
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}" font-size="12">{"".join(parts)}</svg>'
    )


def _box(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'fill="{fill}" opacity="{opacity:.2f}"/>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", fill: str = _INK) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" dominant-baseline="central" '
        f'fill="{fill}">{escape(text)}</text>'
    )
