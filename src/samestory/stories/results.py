"""What `cluster` returns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, overload

from samestory.article import Article
from samestory.models.protocol import Model
from samestory.notebook import Results, overview_table
from samestory.outputs.parquet import to_arrow
from samestory.outputs.writing import write_rows
from samestory.plurals import counted
from samestory.progress import track
from samestory.sources.frames import with_columns
from samestory.sources.outlets import Outlet, Outlets
from samestory.sources.tables.columns import Row
from samestory.stories.headlines import Headline
from samestory.stories.members import (
    DETAILS,
    Placement,
    Story,
)
from samestory.stories.tables import table_columns, table_rows, with_headlines
from samestory.stories.units import Per

_SHOWN = 10


class Stories(Sequence[Story]):
    """The stories, largest first. `placements` has an entry for each article, in input order.

    `per` is `article`, `story`, `storyline` or `day`. `reader` is a language, such as `en`.
    """

    def __init__(
        self,
        placements: list[Placement],
        frame: Any = None,
        *,
        model: Model | None = None,
        outlets: Iterable[Outlet] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.placements = placements
        self._frame, self._model, self._outlets = frame, model, list(outlets)
        self._settings = dict(settings or {})

    @cached_property
    def _stories(self) -> list[Story]:
        """Outlets and languages wait until now, since `labels` needs neither."""
        outlets = Outlets.among((p.article for p in self.placements), self._outlets)
        stories = [Story(number + 1, []) for number in range(len(self))]
        for placement in self.placements:
            if placement.article.source:
                placement.outlet = outlets[placement.article.source]
            if placement.story is not None:
                stories[placement.story - 1].placements.append(placement)
        _set_languages([p.article for p in self.placements if p.story])
        return stories

    @property
    def model(self) -> Model:
        from samestory.models.folder import load_model

        return self._model or load_model()

    def __getstate__(self) -> dict[str, Any]:
        """A pickled result leaves its model behind, and takes keywords from the default one."""
        return self.__dict__ | {"_model": None}

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return sum(placement.lead for placement in self.placements)

    def __iter__(self) -> Iterator[Story]:
        return iter(self._stories)

    @overload
    def __getitem__(self, index: int) -> Story: ...
    @overload
    def __getitem__(self, index: slice) -> list[Story]: ...
    def __getitem__(self, index: int | slice) -> Story | list[Story]:
        return Results(self._stories[index]) if isinstance(index, slice) else self._stories[index]

    @property
    def labels(self) -> list[int | None]:
        """Each article's story, in input order; None for an article with a problem."""
        return [placement.story for placement in self.placements]

    @cached_property
    def storylines(self) -> list[list[Story]]:
        """The stories of each storyline, largest first."""
        storyline = attrgetter("storyline")
        return [list(own) for _, own in groupby(sorted(self, key=storyline), storyline)]

    def headlines(self, reader: str | None = None, top: int | None = None) -> list[Headline]:
        """Each story's headline for a reader, or that of the `top` largest."""
        return [headline for _, headline in with_headlines(self[:top], self.model, reader)]

    def rows(self, per: str = "article", reader: str | None = None) -> Iterator[Row]:
        """The rows that `samestory cluster` writes."""
        if Per(per) is Per.ARTICLE:
            headlines = [None, *self.headlines(reader)]
            return (p.to_dict(headlines[p.story or 0], bool(reader)) for p in self.placements)
        stories = chain.from_iterable(self.storylines) if per == Per.STORYLINE else self
        return table_rows(stories, per, self.model, reader)

    def write(
        self,
        path: str | Path,
        per: str = "article",
        reader: str | None = None,
        checked: Callable[[Iterable[Row]], Iterator[Row]] = iter,
    ) -> None:
        """Write those rows in the format of the path's extension. They pass through `checked`."""
        settings = self._settings | {"per": per, "reader": reader}
        rows = checked(self.rows(per, reader))
        total = len(self.placements) if per == Per.ARTICLE else None
        rows = rows if str(path) == "-" else track(rows, "Writing", total)
        write_rows(rows, Path(path), table_columns(per, reader), settings=settings)

    def to_frame(self, per: str = "article", reader: str | None = None) -> Any:
        """Those rows as a Polars frame if one was clustered, and else as a pandas frame.

        Per article, it is the frame that was clustered, with each row's result beside it.
        """
        frame, rows = self._frame, list(self.rows(per, reader))
        if per != Per.ARTICLE:
            table = to_arrow(rows, table_columns(per, reader))
            if hasattr(frame, "iter_rows"):
                import polars

                return polars.from_arrow(table)
            return table.to_pandas(date_as_object=False)
        results = [name for name in table_columns(per, reader)[1:] if name not in DETAILS]
        if frame is None:
            import pandas

            frame = pandas.DataFrame(rows, columns=None if rows else ["id", *results])
            frame = frame.drop(columns=results)
        # Without the ids, nothing would tell which row `copy_of` means.
        names = results if "id" in frame.columns else ["id", *results]
        return with_columns(frame, {name: [row[name] for row in rows] for name in names})

    def summary(self) -> str:
        shared = sum(p.lead and p.story_size != 1 for p in self.placements)
        articles = sum(placement.story is not None for placement in self.placements)
        return summary_of(articles, len(self), shared)

    def __repr__(self) -> str:
        lines = [f"{len(story):>6}  {story.headline}" for story in self[:_SHOWN]]
        return "\n".join([self.summary(), *lines])

    def _repr_html_(self) -> str:
        return overview_table(self.summary(), self)


def summary_of(articles: int, stories: int, shared: int) -> str:
    return (
        f"{counted(articles, 'article')} in {counted(stories, 'story', 'stories')}, "
        f"{shared:,} with more than one article"
    )


def _set_languages(articles: list[Article]) -> None:
    from samestory.cleaning.language import detect_in_collection

    for article, code in zip(articles, detect_in_collection(articles), strict=True):
        article.lang = code
