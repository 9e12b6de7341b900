"""What is settled before Ray starts, and so needs no Ray."""

import subprocess
import sys
from pathlib import Path

import pytest

from samestory.article import Article
from samestory.cleaning.collection import Boilerplate
from samestory.distributed import commands
from samestory.distributed.folders import atomic_folder, part_path
from samestory.distributed.job import pieces_of
from samestory.errors import SamestoryError
from samestory.sources.options import ReadCounts, ReadOptions

ARTICLES = Path(__file__).parents[2] / "examples" / "articles.jsonl"


def test_a_missing_extra_prints_its_install_command(tmp_path):
    code = "import sys; sys.modules['ray'] = None; from samestory.cli.main import main; main()"
    arguments = ["cluster", ARTICLES, "--ray", "local", "-o", tmp_path / "stories.parquet"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs the 'ray' extra. Run: pip install" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("source", "output", "fetch", "words"),
    [
        ("-", "out.parquet", False, "standard input"),
        ("absent.parquet", "out.parquet", False, "no such file"),
        (ARTICLES, "out.parquet", True, "downloads nothing"),
        (ARTICLES, "mine", False, "it holds notes.txt"),
        (ARTICLES, "out.docx", False, "must end in"),
        ("earlier", "earlier", False, "would replace it"),
        (ARTICLES, "out.parquet", False, "on a node of the cluster"),
    ],
)
def test_refusals(tmp_path, monkeypatch, source, output, fetch, words):
    monkeypatch.chdir(tmp_path)
    Path("earlier").mkdir()
    Path("mine").mkdir()
    Path("mine/notes.txt").touch()
    reading = ReadOptions(fetch=fetch)
    with pytest.raises(SamestoryError, match=words):
        commands.cluster("ray://", [source], Path(output), reading, "fast", 0.5, 10, ReadCounts())


def test_an_output_inside_an_input_folder_is_not_read(tmp_path):
    (tmp_path / "out").mkdir()
    for path in (tmp_path / "news.jsonl", part_path(tmp_path / "out", 0)):
        path.write_text("{}")
    assert pieces_of([tmp_path], tmp_path / "out", ReadCounts()) == [[tmp_path / "news.jsonl"]]


def test_a_folder_is_replaced_only_on_success(tmp_path):
    output = tmp_path / "stories"
    with atomic_folder(output) as draft:
        part_path(draft, 1).touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(output) as draft:
        part_path(draft, 2).touch()
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [output, part_path(output, 1)]
    with atomic_folder(output) as draft:
        part_path(draft, 3).touch()
    assert sorted(tmp_path.rglob("*")) == [output, part_path(output, 3)]


def test_a_chunk_strips_the_footer_that_only_the_whole_collection_shows():
    body = "The council voted on plan {} after a long night of debate in the town hall."
    articles = [Article(text=f"{body.format(n)[::-1]}{n}\nThanks to our sponsors.") for n in "abc"]
    whole, chunk = Boilerplate(), Boilerplate()
    chunk.observe(articles[:1])
    assert "sponsors" in chunk.strip(articles[0]).text
    whole.observe(articles[1:])
    whole.sightings.extend(chunk.sightings)
    whole.finish()
    assert "sponsors" not in whole.strip(articles[0]).text
