"""Extract many pages on all cores."""

import multiprocessing
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from threading import Lock
from typing import TypeVar

import loky

from samestory.article import Article
from samestory.sources.pages.extraction import Page, extract_page
from samestory.sources.pages.rules import SiteRules

T = TypeVar("T")

# Starting the workers takes about as long as extracting this many pages.
PAGES_BEFORE_WORKERS = 32


class Extractor:
    """Extracts the first few pages itself, and the rest in worker processes.

    The workers are loky's: unlike those of multiprocessing they never run the user's main
    module again, so a script needs no `__main__` guard and a notebook works too.
    """

    def __init__(self, rules: SiteRules | None) -> None:
        self._rules = rules
        self._submitted = 0
        self._lock = Lock()
        self._workers: loky.ProcessPoolExecutor | None = None
        # A daemon process may have no children.
        self.cores = 1 if multiprocessing.current_process().daemon else _cores()

    def submit(self, page: Page) -> Future[Article]:
        """Start on a page. Safe to call from several threads."""
        with self._lock:
            self._submitted += 1
            if self.cores == 1 or self._submitted <= PAGES_BEFORE_WORKERS:
                return finished(_extract(page, self._rules))
            self._workers = self._workers or loky.ProcessPoolExecutor(self.cores)
            future: Future[Article] = self._workers.submit(_extract, page, self._rules)
            return future

    def close(self) -> None:
        if self._workers:
            self._workers.shutdown()


def _cores() -> int:
    from samestory.compiled import cores  # not at the top, or each worker would load Numba

    # loky also knows a container's quota, and Windows' limit on workers.
    return min(cores(), int(loky.cpu_count()))


def extract_pages(
    pages: Iterable[Page | Article], rules: SiteRules | None = None
) -> Iterator[Article]:
    """Stream one article for each page, in order. An Article among them passes through."""
    extractor = Extractor(rules)
    futures = (extractor.submit(p) if isinstance(p, Page) else finished(p) for p in pages)
    try:
        yield from in_order(futures, ahead=4 * extractor.cores)
    finally:
        extractor.close()


def in_order(futures: Iterable[Future[T]], ahead: int) -> Iterator[T]:
    """The results of lazily started work, with at most `ahead` of it under way."""
    waiting: deque[Future[T]] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (len(waiting) >= ahead or waiting[0].done()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def finished(result: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(result)
    return future


def _extract(page: Page, rules: SiteRules | None) -> Article:
    try:
        article = extract_page(page.html, page.url, page.content_type, rules)
    except Exception as error:  # One page that trips a parser must not end a run of thousands.
        article = Article(url=page.url, problem=f"the page could not be read ({error!r})")
    return replace(article, id=page.id, origin=page.origin, problem=page.problem or article.problem)
