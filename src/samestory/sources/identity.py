"""What identifies an article: its id, its site and its language code."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from samestory.article import Article
from samestory.errors import InputError

_URL = re.compile(
    r"(?:https?://)?(?:[^/?#@]*@)?(?:www\.)?(\[[^]]*]|[^/?#:]*)([^?#]*)\??([^#]*)#?(.*)",
    re.IGNORECASE | re.DOTALL,
)
_TRACKING = re.compile(
    r"(utm_\w*|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|mc_[ce]id|igshid|_ga|_gl|ocid|cmpid|smid|ito"
    r"|xtor|ref_src|guccounter|guce_\w+|at_(medium|campaign)|ns_\w+|wt[._]\w+|_hs\w+)(=|$)",
    re.IGNORECASE,
)

_ARCHIVED = re.compile(
    r"https?://(?:web\.|wayback\.)?archive\.org/web/\d{4,14}\w{0,3}/(https?):/+(.+)"
)


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def original_url(url: str) -> str:
    """The page's own address, where this is that of its copy in the Wayback Machine."""
    match = _ARCHIVED.fullmatch(url)
    return f"{match[1]}://{match[2]}" if match else url


def site_of(url: str) -> str | None:
    match = _URL.match(original_url(url))
    return match[1].lower() if match and is_url(url) and match[1] else None


def stable_id(article: Article) -> str:
    """An id that is the same in every run: from the URL, or else from the content."""
    match = _URL.match(article.url or "")
    if match and "." in match[1] + match[2]:
        site, path, query, fragment = match.groups()
        parameters = sorted(p for p in query.split("&") if p and not _TRACKING.match(p))
        route = fragment if fragment.startswith(("/", "!")) else ""
        parts = [site.lower() + path.rstrip("/"), *parameters, route]
    else:
        published = article.published.isoformat() if article.published else ""
        parts = [article.title, article.description, article.text, published]
        parts += [article.source or "", article.url or ""]
        parts = [" ".join(unicodedata.normalize("NFKC", part).split()) for part in parts]
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()


def complete(article: Article) -> Article:
    """Fill in, in place, the id and the source of an article that came without them."""
    if article.id == "":
        article.id = stable_id(article)
    if not article.source and article.url:
        article.source = site_of(article.url)
    return article


def content_key(article: Article) -> int:
    """Equal, within one run, for articles that read the same."""
    return hash((article.title, article.description, article.text))


def index_by_id(articles: Iterable[Article]) -> dict[str, Article]:
    """Articles by the text of their id. An id that stands for two different ones is refused."""
    index: dict[str, Article] = {}
    for article in articles:
        first = index.setdefault(str(article.id).strip(), article)
        if first is not article and content_key(first) != content_key(article):
            raise InputError(
                f"{article.origin}: the id {article.id!r} is also that of a different article "
                f"({first.origin}). Give each article its own id."
            )
    return index


@lru_cache(maxsize=1024)
def language_code(name: str) -> str:
    """`es` for `ES`, `es-MX`, `spa` or `Spanish`. An unknown name is kept as it is."""
    # Nexis gives the name twice: "GERMAN; DEUTSCH".
    plain = unicodedata.normalize("NFKC", name).lower().partition(";")[0].rstrip(".")
    code = re.split("[-_]", plain)[0]
    if len(code) == 2 and code.isascii():
        return code

    from babel import Locale
    from babel.core import get_global

    locales = map(Locale, ("es", "fr", "de", "en"))
    names = {str(label).lower(): key for each in locales for key, label in each.languages.items()}
    found = get_global("language_aliases").get(code) or names.get(plain)
    return str(found).partition("_")[0] if found else name
