import os
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def shell(arguments, folder):
    command = f'"{sys.executable}" -m samestory {arguments}'
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("collect - <&-", "Standard input is closed"),
        ("--version >&-", "Standard output is closed"),
        ("collect 'a\x1b[2Jb.csv'", "a [2Jb.csv: there is no such file"),
    ],
)
def test_odd_surroundings_get_a_plain_sentence(tmp_path, arguments, cause):
    result = shell(arguments, tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: {cause}")


def test_a_terminated_run_leaves_no_draft(tmp_path):
    command = [sys.executable, "-m", "samestory", "collect", "-", "-o", "out.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
        assert process.wait() == 143
    assert not any(tmp_path.iterdir())
