"""Which sources are one outlet, as `Reuters` and `feeds.reuters.com` are."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.identity import is_url, site_of
from samestory.sources.tables.cells import cell_text
from samestory.sources.tables.columns import list_columns, match_columns, plain_name

# Each of their subdomains has its own publisher, but the Public Suffix List lacks them.
_PLATFORMS = ("substack.com", "wordpress.com", "medium.com", "livejournal.com", "tumblr.com")
_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_][\w-]+")
_REMARK = re.compile(r"\s+\\?\((?:blog|press release|subscription|registration)\\?\)", re.I)
_SHORTEST_BRAND = 3
_ALIAS_COLUMNS = ("alias", "aliases", "domain", "domains", "url", "urls", "site", "website")


@dataclass(frozen=True, slots=True)
class Outlet:
    name: str
    aliases: tuple[str, ...] = field(default=(), compare=False)
    """The other names and the domains that the user's table gives it."""
    groups: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Its other cells in that table, such as `country`, by column."""
    listed: bool = field(default=False, compare=False)
    """Whether that table has it."""


class _Domain(NamedTuple):
    registered: str
    brand: str
    """The `bbc` of news.bbc.co.uk."""


class Outlets:
    """The outlet of each source in a collection. It does not depend on the order of articles.

    `seen` counts articles by their source and the site of their URL. `table` is the user's.
    """

    def __init__(
        self, seen: Mapping[tuple[str, str | None], int], table: Iterable[Outlet] = ()
    ) -> None:
        self.table = list(table)
        listed = {_key(n): o for o in self.table for n in (o.name, *o.aliases)}
        articles: Counter[str] = Counter()
        sites: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (source, site), count in seen.items():
            articles[source] += count
            if site and not _domain(source):
                sites[_key(source)][site] += count
        home = {name: _by_count(own)[0] for name, own in sites.items()}
        self._by_source: dict[str, Outlet] = {}
        for sources in _same_outlet(_by_count(articles), home):
            own = {s: _look_up(listed, s, home.get(_key(s))) for s in sources}
            shared = next(filter(None, own.values()), None) or Outlet(_best_name(sources))
            self._by_source |= {source: outlet or shared for source, outlet in own.items()}

    @classmethod
    def among(cls, articles: Iterable[Article], table: Iterable[Outlet] = ()) -> Self:
        return cls(Counter((a.source, site_of(a.url or "")) for a in articles if a.source), table)

    def __getitem__(self, source: str) -> Outlet:
        return self._by_source.get(source) or Outlet(source)

    def find(self, typed: str) -> list[Outlet]:
        """The outlets that a user may mean by `guardian`, `BBC` or `reuters.com`.

        Exact spellings win; failing those, every outlet with a name that has those words.
        """
        spellings = [*self._by_source.items()]
        spellings += [(n, o) for o in self.table for n in (o.name, *o.aliases)]
        wanted, words = _stem(typed), f" {_words(typed)} "
        found = (
            [o for name, o in spellings if _key(name) == _key(typed)]
            or [o for name, o in spellings if _stem(name) == wanted]
            or [o for name, o in spellings if words in f" {_words(name)} "]
        )
        return list(dict.fromkeys(found))


def read_outlets(path: str | Path) -> list[Outlet]:
    """A table with `outlet`, perhaps `aliases`, and any groups. An outlet may take several rows."""
    from samestory.sources.tables.rows import read_rows

    outlets: dict[str, Outlet] = {}
    owners: dict[str, str] = {}
    for origin, row in read_rows(path):
        lists = [column for column in row if plain_name(column) in _ALIAS_COLUMNS]
        named = [column for column in row if plain_name(column) in ("outlet", "name")]
        column = next(iter(named or match_columns(tuple(row), {})["source"]), None)
        if column is None:
            raise InputError(f"{origin} has no column `outlet`, only {list_columns(row)}.")
        if not (name := cell_text(row[column])):
            raise InputError(f"{origin} has an empty {column}.")
        aliases = [alias for each in lists if each != column for alias in _split(row[each])]
        for alias in (name, *aliases):
            if (owner := owners.setdefault(_key(alias), name)) != name:
                raise InputError(f"{origin}: {alias!r} cannot be both {owner!r} and {name!r}.")
        cells = {n: cell_text(cell) for n, cell in row.items() if n not in (column, *lists)}
        groups = {"country" if plain_name(n) == "country" else n: c for n, c in cells.items() if c}
        known = outlets.get(name, Outlet(name))
        outlets[name] = Outlet(name, (*known.aliases, *aliases), {**known.groups, **groups}, True)
    return list(outlets.values())


def _split(cell: Any) -> list[str]:
    parts = cell if isinstance(cell, list) else re.split(r"[,;|\n]", cell_text(cell))
    return list(filter(None, map(cell_text, parts)))


def _same_outlet(sources: list[str], home: Mapping[str, str]) -> Iterable[list[str]]:
    """Sources by outlet, in the order given. `home` has the site that a name mostly links to.

    A link alone joins no two names: an aggregator's site carries many outlets. Nor does a brand
    alone join two domains: abc.es is not abc.net.au.
    """
    homes = {name: domain for name, site in home.items() if (domain := _domain(site))}
    tenants = Counter(homes.values())
    by_brand: defaultdict[str, set[str]] = defaultdict(set)
    for domain in filter(None, map(_domain, sources)):
        by_brand[domain.brand].add(domain.registered)

    def domain_of(name: str) -> str | None:
        if domain := homes.get(name):
            is_branded = len(domain.brand) >= _SHORTEST_BRAND and name.startswith(domain.brand)
            if is_branded or (tenants[domain] == 1 and name not in by_brand):
                return domain.registered
        candidates = by_brand.get(name, set())
        dot_com = (each for each in sorted(candidates) if each.endswith(".com"))
        return min(candidates) if len(candidates) == 1 else next(dot_com, None)

    groups = defaultdict(list)
    for source in sources:
        own, key = _domain(source), _key(source)
        groups[own.registered if own else domain_of(key) or key].append(source)
    return groups.values()


def _look_up(listed: Mapping[str, Outlet], source: str, site: str | None) -> Outlet | None:
    """By name, or else by the nearest listed domain above the source's site."""
    labels = (site or _key(source)).split(".")
    keys = (_key(source), *(".".join(labels[start:]) for start in range(len(labels) - 1)))
    return next(filter(None, map(listed.get, keys)), None)


def _best_name(sources: list[str]) -> str:
    """The shortest name, which leaves out an edition; failing any, the domain."""
    if names := [source for source in sources if not _domain(source)]:
        return min(names, key=lambda name: (len(_key(name)), bool(_REMARK.search(name))))
    domain = _domain(sources[0])
    return sources[0] if not domain or sources[0].lower() == domain.registered else domain[0]


def _by_count(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda each: (-counts[each], each))


def _key(source: str) -> str:
    """A host as it is, and a name without case, accents, punctuation or a leading "The"."""
    return _host(source) if _domain(source) else _plain(_REMARK.sub("", source))


def _stem(source: str) -> str:
    return domain.brand if (domain := _domain(source)) else _key(source)


def _plain(name: str) -> str:
    return _words(name).replace(" ", "").removeprefix("the") or name


def _words(name: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    # Unlike \w, this keeps the vowel signs of Indic scripts.
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in bare)
    return " ".join("".join(kept).split())


def _host(source: str) -> str:
    return ((site_of(source) or "") if is_url(source) else source.lower()).removeprefix("www.")


@lru_cache(maxsize=65_536)
def _domain(source: str) -> _Domain | None:
    if not _HOST.fullmatch(host := _host(source)):
        return None
    parts = _suffix_list()(host)
    if parts.suffix:
        return _Domain(parts.top_domain_under_public_suffix or host, _plain(parts.domain or host))
    # The list's default rule takes any last label for a suffix, but "St.Louis" is a name.
    *_, label, suffix = host.split(".")
    is_host = source.islower() or is_url(source)
    return _Domain(f"{label}.{suffix}", _plain(label)) if is_host else None


@cache
def _suffix_list() -> Any:
    """The copy that the library ships: it neither downloads nor writes a cache."""
    from tldextract import TLDExtract

    return TLDExtract(None, (), include_psl_private_domains=True, extra_suffixes=_PLATFORMS)
