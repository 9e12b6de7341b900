import subprocess
import sys

SCRIPT = """
import multiprocessing, sys
multiprocessing.set_start_method("spawn")
from samestory.article import Article
from samestory.sources.pages.extraction import Page
from samestory.sources.pages.parallel import extract_pages

print("started")
pages = [Page(b"<html><title>Page %d</title></html>" % n, id=n) for n in range(60)]
pages[50] = Article(id=50, title="Page 50")
print([(a.id, a.title) for a in extract_pages(pages)] == [(n, f"Page {n}") for n in range(60)])
"""


def test_an_unguarded_script_runs_once_and_gets_its_pages_in_order(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (run.stdout.split(), run.stderr) == (["started", "True"], "")
