"""Print the largest stories that have no English member, each over its gloss, to be read.

python benchmarks/glosses.py DATA
"""

import argparse
from pathlib import Path

import samestory


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--top", type=int, default=50)
    arguments = parser.parse_args()
    articles = samestory.read(arguments.data / "stream/telegram.jsonl.gz", offline=True)
    headlines = samestory.cluster(articles).headlines("en")
    foreign = [headline for headline in headlines if headline.lang != "en"]
    for number, headline in enumerate(foreign[: arguments.top], 1):
        print(f"{number}. [{headline.lang}] {headline.text}\n    {headline.gloss}")


if __name__ == "__main__":
    main()
