"""Tell whether news articles, in any languages, report the same story."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samestory.api import cluster, compare, read, score
    from samestory.article import Article
    from samestory.comparison import Comparison
    from samestory.errors import InputError, SamestoryError
    from samestory.models.folder import load_model
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store
    from samestory.stories.members import Story
    from samestory.stories.results import Stories

__all__ = [
    "Article",
    "Comparison",
    "InputError",
    "Monitor",
    "SamestoryError",
    "Store",
    "Stories",
    "Story",
    "cluster",
    "compare",
    "load_model",
    "read",
    "score",
]
_HOMES = ("article", "errors", "api", "stories.results", "store.store", "monitor.monitor")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import samestory` and `--help` are instant."""
    if name == "__version__":
        return import_module("importlib.metadata").version("samestory")
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"samestory.{home}"), name, None):
                return found
    raise AttributeError(f"module 'samestory' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
