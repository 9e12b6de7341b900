"""The user's per-site selectors, which win over automatic extraction."""

import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from cssselect import HTMLTranslator, SelectorError

from samestory.errors import InputError


class SiteRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """CSS selectors for the parts of one site's articles."""

    title: str | None = None
    body: str | None = None
    date: str | None = None


SiteRules = dict[str, SiteRule]


def load_rules(path: Path | None) -> SiteRules:
    """Read a TOML file that has one table for each site."""
    if path is None:
        return {}
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: the site rules cannot be read: {error}.") from error
    rules = {}
    for site, table in tables.items():
        try:
            rule = msgspec.convert(table, SiteRule)
            for selector in filter(None, msgspec.structs.astuple(rule)):
                HTMLTranslator().css_to_xpath(selector)
        except (msgspec.ValidationError, SelectorError) as error:
            raise InputError(
                f"{path}, site {site}: {error}. A rule is a quoted site name, such as "
                '["example.com"], with CSS selectors for title, body or date.'
            ) from error
        rules[site.lower().removeprefix("www.")] = rule
    return rules


def rule_for(url: str | None, rules: SiteRules) -> SiteRule:
    """The rule of the URL's host or, failing that, of its nearest parent domain."""
    try:
        labels = (urlsplit(url or "").hostname or "").split(".")
    except ValueError:
        return SiteRule()
    domains = (".".join(labels[start:]) for start in range(len(labels)))
    return next((rules[domain] for domain in domains if domain in rules), SiteRule())
