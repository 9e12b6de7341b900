"""Measures search: whether it is complete and precise, across languages, and how fast.

python benchmarks/search.py words news.db            # any store in one language
python benchmarks/search.py languages ntrex-train.jsonl.gz
python benchmarks/search.py speed news.db
"""

import argparse
import gzip
import json
import random
import re
import statistics
import tempfile
import time
import unicodedata
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path

import simplemma
from wordfreq import zipf_frequency

from samestory import Store

QUERIES = 200
VARIANTS = ("arb", "deu", "fra", "hin", "ita", "jpn", "por", "rus", "spa", "zho-CN")


def words_of(text):
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    return re.findall(r"[^\W_]+", bare)


def draw(title, count, rng):
    """Words as the title spells them, without the commonest of the language."""
    words = re.findall(r"(?<![\w'’-])[A-Za-z]{3,}(?![\w'’-])", title)
    words = [word for word in dict.fromkeys(words) if zipf_frequency(word, "en") < 5.7]
    return sorted(rng.sample(words, count), key=words.index) if len(words) >= count else None


def lemma(word):
    return simplemma.lemmatize(word, "en").lower()


def words(path, seed):
    """A hit is right if one article has every word, or a form with the same lemma."""
    rng = random.Random(seed)
    with Store(path, create=False) as store:
        rows = [row for row in store.rows() if row["story"] and row["title"]]
        spelt, inflected = defaultdict(set), defaultdict(set)
        for number, row in enumerate(rows):
            article = store.article(row.get("ref", row["id"]))
            for word in words_of(f"{article.title} {article.description} {article.text}"):
                spelt[word].add(number)
        for word, numbers in spelt.items():
            inflected[lemma(word)] |= numbers
        missed, wanted, shares, strays = 0, 0, defaultdict(list), Counter()
        while len(shares["all"]) < QUERIES:
            if not (query := draw(rng.choice(rows)["title"], rng.choice((1, 1, 2, 2, 3)), rng)):
                continue
            text = " ".join(query)
            found = {row["story"] for row in store.rows(text)}
            exact, right = (
                {rows[n]["story"] for n in set.intersection(*own)}
                for own in (
                    [spelt[word.lower()] for word in query],
                    [inflected[lemma(word.lower())] for word in query],
                )
            )
            missed, wanted = missed + len(exact - found), wanted + len(exact)
            # A country also finds its towns, which no list of lemmas knows.
            kind = "a country" if store.model.words([text]).is_country.any() else "no country"
            for name in ("all", kind):
                shares[name].append((len(found & right), len(found)))
            if kind == "no country":
                strays[text] = len(found - right)
    print(f"{len(rows):,} articles. Missed {missed} of {wanted:,} stories with the words as spelt.")
    for name, own in shares.items():
        mean = statistics.mean(right / max(found, 1) for right, found in own)
        pooled = sum(right for right, _ in own) / sum(found for _, found in own)
        print(f"Precision, {len(own)} queries ({name}): mean {mean:.1%}, pooled {pooled:.1%}")
    print("Most wrong hits:", strays.most_common(8))


def languages(path, seed):
    """Two words of each English title, in a store that has only one language's translations."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    rng, originals = random.Random(seed), [row for row in rows if row["variant"] == "eng"]
    drawn = (
        (row["story"], draw(row["title"], 2, rng)) for _ in range(QUERIES) for row in originals
    )
    queries = [pair for pair, _ in zip((p for p in drawn if p[1]), range(QUERIES), strict=False)]
    print("variant   in the top five   as a match")
    for variant in VARIANTS:
        with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "ntrex.db")) as store:
            own = [row for row in rows if row["variant"] == variant]
            store.add({name: row[name] for name in ("id", "title", "text")} for row in own)
            story_of = {row["story"]: store.member(row["id"]).story for row in own}
            kinds = Counter(
                hit.match
                for story, query in queries
                for hit in store.search(" ".join(query), limit=5)
                if hit.story.id == story_of[story]
            )
        print(f"{variant:8}{kinds.total() / QUERIES:17.1%}{kinds['words'] / QUERIES:13.1%}")


def speed(path, seed):
    rng = random.Random(seed)
    with Store(path, create=False) as store:
        totals = store.totals()
        titles = [story.headline for story in store.stories(min_size=2, limit=2000)]
        drawn = (draw(rng.choice(titles), rng.choice((1, 2)), rng) for _ in range(QUERIES))
        day = {"since": totals.last - timedelta(31), "until": totals.last - timedelta(30)}
        outlet = store.tallies("source", limit=1)[0].name
        store.search(titles[0])
        print(f"{totals.articles:,} articles. Milliseconds of CPU for a first page: median, 95%")

        def report(name, calls):
            times = []
            for call in calls:
                start = time.process_time()
                call()
                times.append(1000 * (time.process_time() - start))
            times.sort()
            print(f"{name:32}{statistics.median(times):8.1f}{times[len(times) * 95 // 100]:8.1f}")

        def asking(query):
            return lambda: store.search(query)

        report("words from titles", [asking(" ".join(query)) for query in drawn if query])
        report("a headline", map(asking, titles[:50]))
        for query in ("to", "the", "new", "US", "Google OR Apple -iPhone"):
            report(f"{query} ({store.search(query).total:,} stories)", [asking(query)] * 21)
        report("stories", [store.stories] * 21)
        report("stories of a day", [lambda: store.stories(order="outlets", **day)] * 21)
        report("stories of an outlet", [lambda: store.stories(source=outlet)] * 21)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (words, languages, speed)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.path, arguments.seed)
