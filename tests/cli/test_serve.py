import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

COMMAND = [sys.executable, "-m", "samestory", "serve", "--offline"]


@pytest.mark.skipif(os.name == "nt", reason="It sends Ctrl-C as a signal.")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_on_loopback_until_it_is_stopped(tmp_path, stop):
    command = [*COMMAND, "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr if line.startswith("Serving news.db"))
            address = re.search(r"http://127\.0\.0\.1:\d+/", said)[0]
            assert "Load the examples" in httpx.get(address, trust_env=False, timeout=60).text
            server.send_signal(stop)
            assert server.wait(60) == 0
            assert [path.name for path in tmp_path.iterdir()] == ["news.db"]
        finally:
            server.kill()


def test_a_taken_port_and_a_missing_token_are_refused_before_a_store_is_made(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*COMMAND, "--port", str(taken.getsockname()[1])]
        for more, cause in (([], "Cannot listen"), (["--allow-host", "x.example"], "a token")):
            done = subprocess.run([*command, *more], cwd=tmp_path, capture_output=True, text=True)
            assert (done.returncode, cause in done.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []
