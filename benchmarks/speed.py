"""Time samestory and its peers as whole processes, and print a Markdown table. Needs Linux.

This script imports nothing heavy, since a child's peak memory starts from its parent's.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
PAIR = (EXAMPLES / "a.json", EXAMPLES / "b.json")
PARTS = ("start", "score", "stream", "cores", "day", "headlines", "recall", "copies", "large")
_PYTHON = {
    "compare": "print(samestory.compare(*samestory.read(*files)).score)",
    "cluster": "print(len(samestory.cluster(read_articles(files, ReadOptions(offline=True)))))",
    "score": "from samestory.sources.tables.pairs import read_pairs\n"
    "known = {str(a.id): a for a in read_articles(files[:1], ReadOptions(offline=True))}\n"
    "print(len(samestory.score((known[p.id1], known[p.id2]) for p in read_pairs(files[1]))))",
}
_PRELUDE = (
    "import sys, samestory\nfiles = sys.argv[1:]\n"
    "from samestory.sources.options import ReadOptions\n"
    "from samestory.sources.reading import read_articles\n"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run(*arguments: object, cores: int = 2, repeats: int = 1) -> Run:
    """Run Python with these arguments on that many cores. Returns the median run."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                stdout=output,
                stderr=errors,
                preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                sys.exit(f"This failed: {process.args}\n{errors.read()}")
            cpu = usage.ru_utime + usage.ru_stime
            runs.append(Run(seconds, cpu, usage.ru_maxrss * 1024 / 1e9, output.read()))
    return median(runs)


def median(runs: Iterable[Run | None]) -> Run | None:
    ordered = sorted(filter(None, runs), key=lambda each: each.seconds)
    return ordered[len(ordered) // 2] if ordered else None


def in_turns(*jobs: Callable[[], Run | None], repeats: int) -> list[Run | None]:
    """Each job's median run. Taking turns keeps the machine's drift out of their ratio."""
    rounds = [[job() for job in jobs] for _ in range(repeats)]
    return [median(runs) for runs in zip(*rounds, strict=True)]


def show(what: str, timed: Run | None = None, result: str = "") -> None:
    cells = (timed.seconds, timed.cpu_seconds, timed.gigabytes) if timed else ()
    figures = " | ".join(f"{cell:.2f}" for cell in cells) or " | | "
    print(f"| {what} | {figures} | {result} |", flush=True)


def figure(value: float, words: str) -> str:
    return f"{value:.3g} {words}" if value < 100 else f"{value:.0f} {words}"


class Benchmark:
    def __init__(self, given: argparse.Namespace) -> None:
        self.tiny, self.work, self.sample = given.tiny, given.work, given.sample
        self.seed, self.repeats = given.seed, 1 if given.tiny else given.repeats
        self.scale = 0.002 if given.tiny else given.scale
        self.real = EXAMPLES / "articles.jsonl" if given.tiny else given.data
        self.result = self.work / "stories.jsonl"

    def data(self, name: str, example: str = "articles.jsonl") -> Path:
        return EXAMPLES / example if self.tiny else self.real / name

    def sized(self, count: int) -> int:
        return max(round(count * self.scale), 20)

    def synthetic(self, count: int, *options: str) -> Path:
        path = self.work / f"{self.real.stem}-{count}-seed{self.seed}{''.join(options)}.jsonl"
        if not path.exists():
            run(HERE / "synthetic.py", self.real, count, path, "--seed", self.seed, *options)
        return path

    def cli(self, *arguments: object, **settings: int) -> Run:
        return run("-m", "samestory", *arguments, **settings)

    def python(self, feature: str, *files: Path, repeats: int = 1) -> Run:
        return run("-c", _PRELUDE + _PYTHON[feature], *files, repeats=repeats)

    def peer(self, name: str, *files: Path) -> Run | None:
        """None at the tiny size, unless the peer is installed and needs no model."""
        if self.tiny and (name != "tfidf" or not find_spec("sklearn")):
            return None
        options = ("--sample", self.sample, "--work", self.work)
        if name == "semhash":
            run(HERE / "peers.py", "distil", *options)
        return run(HERE / "peers.py", name, *files, *options)

    def cluster(self, path: Path, cores: int = 2) -> Run:
        return self.cli("cluster", path, "--offline", "-o", self.result, cores=cores)

    def cluster_labelled(self, path: Path) -> tuple[Run, float]:
        """The run and its B-cubed F1."""
        timed = self.cluster(path)
        scores = self.cli("evaluate", "stories", self.result, "--gold", path, "--json").json
        return timed, scores["bcubed"]["f1"]

    def show_minilm(self, what: str, peer: Run | None, ours: Run) -> None:
        if peer:
            seconds = peer.json["encoding_seconds"]
            ratio = figure(seconds / ours.seconds, "times our time")
            show(what, peer, f"{seconds:.0f} s, scaled from {peer.json['sample']}; {ratio}")

    def start(self) -> None:
        show("Python doing nothing", run("-c", "", repeats=self.repeats))
        show("`--help`", self.cli("--help", repeats=self.repeats))
        ours = self.cli("compare", *PAIR, repeats=self.repeats)
        show("`compare`, CLI", ours)
        show("`compare`, Python", self.python("compare", *PAIR, repeats=self.repeats))
        if peer := self.peer("compare", *PAIR):
            ratio = figure(peer.seconds / ours.seconds, "times our time")
            show("MiniLM comparing the two", peer, ratio)
        articles, pairs = EXAMPLES / "articles.jsonl", EXAMPLES / "pairs.csv"
        show("`score` the examples, CLI", self.cli("score", pairs, "--articles", articles))
        show("`score` the examples, Python", self.python("score", articles, pairs))
        show("`cluster` the examples, CLI", self.cli("cluster", articles))
        show("`cluster` the examples, Python", self.python("cluster", articles))

    def score(self) -> None:
        articles = self.data("semeval/train_articles.jsonl.gz")
        pairs = self.data("semeval/body_pairs.csv", "pairs.csv")
        ours = self.cli("score", pairs, "--articles", articles, "--offline", repeats=self.repeats)
        show(f"`score` {len(ours.output.splitlines()) - 1:,} pairs, CLI", ours)
        show("The same, Python", self.python("score", articles, pairs, repeats=self.repeats))
        self.show_minilm(
            "MiniLM encoding their articles", self.peer("score", articles, pairs), ours
        )

    def stream(self) -> None:
        path = self.data("stream/telegram.jsonl.gz")
        ours, tfidf = in_turns(
            lambda: self.cluster(path), lambda: self.peer("tfidf", path), repeats=self.repeats
        )
        show(f"`cluster` {path.name}, CLI", ours)
        show("The same, Python", self.python("cluster", path, repeats=self.repeats))
        self.show_minilm("MiniLM, encoding alone", self.peer("encode", path), ours)
        if peer := self.peer("communities", path):
            seconds = peer.seconds + peer.json["unmeasured_seconds"]
            scaled = f"{seconds:.0f} s, scaled from {peer.json['sample']}"
            ratio = f"{seconds / ours.seconds:.0f} times our time"
            show("MiniLM with `community_detection`", peer, f"{scaled}; {ratio}")
        if tfidf:
            ratio = figure(tfidf.seconds / ours.seconds, "times our time")
            show("TF-IDF with average linkage", tfidf, ratio)
        self.show_semhash(path, ours)

    def show_semhash(self, path: Path, ours: Run) -> None:
        if peer := self.peer("semhash", path):
            show(
                "semhash over model2vec", peer, f"{peer.seconds / ours.seconds:.2f} times our time"
            )

    def cores(self) -> None:
        count = self.sized(50_000)
        path = self.synthetic(count)
        one, two = in_turns(
            lambda: self.cluster(path, cores=1), lambda: self.cluster(path), repeats=self.repeats
        )
        show(f"`cluster` {count:,} planted, one core", one)
        show("The same, two cores", two, figure(one.seconds / two.seconds, "times as fast"))
        show("The same, two cores, Python", self.python("cluster", path))
        self.show_semhash(path, two)

    def day(self) -> None:
        counts = (self.sized(50_000), self.sized(500_000))
        few, many = self.growth("planted", {count: self.synthetic(count) for count in counts})
        show("Planted stories", None, f"B-cubed F1 changes by {many - few:+.3f} with the size")

    def headlines(self) -> None:
        """The smaller input is the earliest quarter: a sample would thin out the stories."""
        source = self.data("stream/headlines.jsonl.gz")
        paths = {}
        for wanted in (self.sized(105_659), self.sized(500_000)):
            path = self.work / f"earliest-{wanted}-{source.name.removesuffix('.gz')}"
            paths[int(run(HERE / "earliest.py", source, wanted, path).output)] = path
        self.growth("headlines", paths)

    def growth(self, kind: str, paths: dict[int, Path]) -> list[float]:
        scores, first = [], None
        for count, path in paths.items():
            timed, f1 = self.cluster_labelled(path)
            each = timed.seconds / count
            results = [f"{each * 1e6:.0f} µs an article", f"B-cubed F1 {f1:.3f}"]
            if first:
                results.append(figure(each / first[0], "times the time an article"))
                results.append(figure(timed.gigabytes / first[1], "times the memory"))
            show(f"`cluster` {count:,} {kind}", timed, "; ".join(results))
            first = first or (each, timed.gigabytes)
            scores.append(f1)
        return scores

    def recall(self) -> None:
        path = self.data("stream/telegram.jsonl.gz")
        for kind, n in run(HERE / "recall.py", path, "--latest", self.sized(5000)).json.items():
            kept, scored = (100 * n[key] / max(n["links"], 1) for key in ("kept", "scored"))
            result = f"{figure(kept, '% kept')}; {scored:.1f} % scored directly"
            show(f"{n['links']:,} links among {n['articles']:,} articles, {kind}", None, result)

    def copies(self) -> None:
        count = self.sized(20_000)
        ordinary = self.cluster(self.synthetic(count))
        copies, f1 = self.cluster_labelled(self.synthetic(count, "--near-copies"))
        ratio = figure(copies.seconds / ordinary.seconds, "times the time")
        show(f"`cluster` {count:,} planted", ordinary)
        show(f"`cluster` {count:,} near-copies", copies, f"{ratio}; B-cubed F1 {f1:.3f}")

    def large(self) -> None:
        counts = self.sized(2500), self.sized(25_000)
        few, many = (self.cluster(self.synthetic(count, "--reworded")) for count in counts)
        ratio = figure(many.cpu_seconds / few.cpu_seconds, "times the CPU")
        show(f"`cluster` one story of {counts[0]:,}", few)
        show(f"`cluster` one story of {counts[1]:,}", many, ratio)


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="The folder with stream/ and semeval/.")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tiny", action="store_true", help="Needs no data and no model download.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the large sizes.")
    parser.add_argument("--sample", type=int, default=512, help="What MiniLM encodes; 0 for all.")
    parser.add_argument("--seed", type=int, default=0, help="Of the planted stories.")
    parser.add_argument("--repeats", type=int, default=3, help="Of short runs; the median counts.")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    given = parser.parse_args()
    if not given.tiny and not given.data:
        parser.error("Name the data folder, or pass --tiny.")
    given.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(given)
    # Kernels are compiled once for each installation, and that is not what is timed here.
    benchmark.cli("compare", *PAIR)
    benchmark.cli("cluster", EXAMPLES / "articles.jsonl")
    cores = min(2, len(os.sched_getaffinity(0)))
    print(f"{cores} cores of {processor()}, Python {platform.python_version()}.\n")
    print("| run | seconds | CPU seconds | peak GB | result |")
    print("| --- | ---: | ---: | ---: | --- |")
    for part in given.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
