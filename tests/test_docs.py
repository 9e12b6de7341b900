"""Runs the examples in README.md and docs/, page by page, in a folder that holds examples/.

Every `python` block runs. So does every `samestory` line of an `sh` block that works on examples/
alone. Left out are servers, downloads, blocks that install an extra, and lines that name the
reader's own files or ids.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from samestory.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ON_THE_EXAMPLES = re.compile(r"^samestory (?:.*examples/|stories|search|coverage).*", re.MULTILINE)
NEEDS_MORE = re.compile(r"samestory (serve|watch)|--model accurate|https?://|DATA")


def examples_in(page):
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield from [] if NEEDS_MORE.search(code) else [code]
        elif not re.search(r"pip install .*\[", code):
            lines = ON_THE_EXAMPLES.findall(code)
            yield from (
                shlex.split(s, comments=True)[1:] for s in lines if not NEEDS_MORE.search(s)
            )


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples_in(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch, examples_folder):
    shutil.copytree(examples_folder, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for example in examples_in(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), {})
        else:
            result = CliRunner().invoke(app, example, catch_exceptions=False)
            assert result.exit_code == 0, (example, result.output)
            assert result.output
