"""The `score` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.article import Article
from samestory.cli.inputs import report_counts, with_reading_options
from samestory.cli.options import (
    ArticleInputs,
    ModelName,
    MoreArticleInputs,
    PartitionSize,
    RayAddress,
    output_option,
)
from samestory.cli.printing import say
from samestory.distributed import PARTITION_SIZE
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row

if TYPE_CHECKING:
    from samestory.sources.tables.pairs import Pair


@with_reading_options
def score(
    pairs: Annotated[
        str, typer.Argument(metavar="PAIRS", help="A table with pair_id, or with id1 and id2.")
    ],
    articles: ArticleInputs,
    reading: ReadOptions,
    more_articles: MoreArticleInputs = None,
    output: Annotated[
        Path | None,
        output_option(
            "A .csv, .jsonl, .parquet or .xlsx file. By default, CSV on standard output."
        ),
    ] = None,
    fill: Annotated[
        bool, typer.Option("--fill", help="Give a pair that cannot be scored the model's mean.")
    ] = False,
    model: ModelName = "fast",
    ray: RayAddress = None,
    partition_size: PartitionSize = PARTITION_SIZE,
) -> None:
    """Score a table of pairs, from 1 (same story) to 4 (unrelated).

    Example: samestory score examples/pairs.csv --articles examples/articles.jsonl -o scores.csv
    """
    from samestory.cli.overwriting import guard_output
    from samestory.comparison import SCORE_COLUMNS, absent, score_cells, score_pairs
    from samestory.models.folder import load_model
    from samestory.outputs.writing import check_output, write_rows
    from samestory.progress import showing_progress, track
    from samestory.sources.identity import index_by_id
    from samestory.sources.reading import read_articles
    from samestory.sources.tables.pairs import read_pairs
    from samestory.stories.tables import model_settings

    inputs = [*articles, *(more_articles or [])]
    if ray is not None:
        from samestory.distributed import commands

        guard_output(output, [pairs, *inputs])
        counts = ReadCounts()
        summary = commands.score(
            ray, pairs, inputs, output, reading, model, fill, partition_size, counts
        )
        report_counts(counts)
        say(f"{summary}.")
        return
    check_output(output)
    checked = guard_output(output, [pairs, *inputs], ("Overall", "probability", "problem"))
    counts, scorer = ReadCounts(), load_model(model)
    table = read_pairs(pairs, ReadOptions(encoding=reading.encoding), counts)
    places = {id_: n for n, id_ in enumerate({i for p in table for i in (p.id1, p.id2)})}
    unscored: list[str] = []

    def rows(sides: list[Article]) -> Iterator[Row]:
        numbered = [(places[pair.id1], places[pair.id2]) for pair in table]
        results = score_pairs(sides, numbered, scorer)
        for pair, (a, b), result in zip(table, numbered, results, strict=True):
            if result.problem:
                unscored.append(f"{pair.origin}: {result.problem}")
            bodies = bool(sides[a].text and sides[b].text)
            yield pair.columns | score_cells(result, bodies, scorer.mean_score if fill else None)

    with showing_progress():
        read = track(read_articles(inputs, reading, counts), "Reading")
        known = index_by_id(a for a in read if str(a.id).strip() in places)
        sides = [known.get(i) or absent(i) for i in places]
        written = list(rows(sides))
    columns = (*_pair_columns(table), *SCORE_COLUMNS)
    settings = model_settings(model, scorer) | {"fill": fill}
    write_rows(checked(written), output, columns, ".csv", settings=settings)
    report_counts(counts)
    say(f"Scored {len(table) - len(unscored):,} of {counted(len(table), 'pair')}.")
    if unscored:
        say(f"The first that could not be scored is {unscored[0]}.")


def _pair_columns(table: "list[Pair]") -> list[str]:
    return list(table[0].columns) if table else ["pair_id"]
