"""The example articles, which an empty store offers."""

from pathlib import Path


def examples_file() -> Path:
    """A wheel has them beside this file, and a checkout in its `examples` folder."""
    here = Path(__file__)
    packaged = here.with_name("examples.jsonl")
    return packaged if packaged.exists() else here.parents[3] / "examples" / "articles.jsonl"
