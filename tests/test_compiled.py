import os
import subprocess
import sys

import pytest

KERNEL = """
from samestory.compiled import announce_compiling, kernel

@kernel
def double(number):
    return 2 * number

announce_compiling(double)
print(double(21))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the folder's name has a user id")
@pytest.mark.parametrize("is_shared", [False, True])
def test_kernels_run_without_a_writable_cache(tmp_path, is_shared):
    (tmp_path / "script.py").write_text(KERNEL)
    # A file in the way of a folder stops even root.
    (blocked := tmp_path / "__pycache__").touch()
    private = tmp_path / f"samestory-kernels-{os.getuid()}"
    if is_shared:
        private.mkdir()
        private.chmod(0o777)
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    environment = os.environ | places | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "42\n", done.stderr
    assert any(private.rglob("*.nbi")) != is_shared
