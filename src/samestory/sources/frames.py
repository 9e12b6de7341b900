"""Puts results back beside the rows of a pandas or Polars frame."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from samestory.sources.tables.records import with_extra


def collected(objs: Any) -> Any:
    """A lazy Polars frame is run once, since a second run may order its rows differently."""
    is_lazy = hasattr(objs, "collect_schema") and hasattr(objs, "collect")
    return objs.collect() if is_lazy else objs


def snapshot(objs: Any) -> Any | None:
    """A frame or a column as it is now, whatever is later done to it. None for anything else."""
    if hasattr(objs, "iter_rows") or hasattr(objs, "itertuples"):
        return copy(objs)
    return objs.to_frame() if hasattr(objs, "to_frame") else None


def with_columns(frame: Any, columns: Mapping[str, list[Any]]) -> Any:
    """A new frame, matched by position. The user's column gets `original_` before a taken name."""
    named = with_extra(dict.fromkeys(columns), {name: name for name in frame.columns})
    renamed = {old: new for new, old in named.items() if old not in (None, new)}
    if hasattr(frame, "iter_rows"):
        import polars

        added = (polars.Series(name, cells, strict=False) for name, cells in columns.items())
        return frame.rename(renamed).with_columns(*added)
    import pandas

    # Unlike a list, an array keeps whole numbers whole beside a missing value.
    arrays = {name: pandas.array(cells) for name, cells in columns.items()}
    return frame.rename(columns=renamed).assign(**arrays)
