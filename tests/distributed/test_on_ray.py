"""The commands on a real cluster of two nodes on loopback."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from samestory.distributed.session import LOOPBACK, import_ray, private_node
from samestory.outputs.writing import write_rows
from samestory.sources.tables.rows import read_rows

pytestmark = pytest.mark.ray

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PARTITION = 100


@pytest.fixture(scope="module")
def nodes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        # A socket's path must be short, which pytest's folders are not.
        patch.setenv("RAY_TMPDIR", folder := tempfile.mkdtemp())
        import_ray("local")
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            with private_node() as private:
                # With one core a node, Ray would end and restart its workers between the steps.
                patient = {"_system_config": {"idle_worker_killing_time_threshold_ms": 600_000}}
                for settings in (patient, {}):
                    cluster.add_node(node_ip_address=LOOPBACK, num_cpus=1, **private, **settings)
            yield cluster
        finally:
            cluster.shutdown()
            shutil.rmtree(folder, ignore_errors=True)


def start(*arguments):
    command = [sys.executable, "-m", "samestory", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process, status=0):
    try:
        output, errors = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return output, errors


def wait_for(process, step):
    assert any(line.startswith(step) for line in iter(process.stderr.readline, ""))


def news(tmp_path, days):
    """Real stories in several languages, spread over the dates, and rows that hold no article."""
    rows = []
    for copy in range(10):
        for _, row in read_rows(EXAMPLES / "articles.jsonl"):
            # Each report runs ten times over the whole span, so every story crosses the borders.
            day = 1 + (len(rows) * days // 400)
            published = f"2024-{1 + day // 28:02}-{1 + day % 28:02}" if days else None
            text = f"{row.get('text') or ''} ({copy})"
            rows.append(row | {"id": f"{row['id']}-{copy}", "text": text, "published": published})
    rows += [{"id": "blank"}, {"id": "wall", "title": "404 Not Found", "note": [1, 2]}]
    folder = tmp_path / "news"
    for number in range(3):
        (folder / f"part={number}").mkdir(parents=True)
        write_rows(rows[number::3], folder / f"part={number}" / "rows.parquet", ())
    return folder


def assert_agrees(output, folder, tmp_path):
    finish(start("cluster", folder, "--offline", "-o", tmp_path / "local.parquet"))
    theirs, ours = pq.read_table(tmp_path / "local.parquet"), pq.read_table(output)
    assert ours.schema == theirs.schema
    assert ours.to_pylist() == theirs.to_pylist()
    assert max(ours["story_size"].drop_null().to_pylist()) > 10


def on(nodes):
    return "--ray", nodes.address, "--partition-size", PARTITION


def test_dated_stories_agree_with_the_local_path(nodes, tmp_path):
    folder, output = news(tmp_path, days=60), tmp_path / "stories.parquet"
    _, errors = finish(start("cluster", folder, "-o", output, *on(nodes)))
    assert "Read 402 articles, 2 with a problem" in errors
    assert_agrees(output, folder, tmp_path)


def test_a_story_of_many_partitions_stays_whole(nodes, tmp_path):
    [quake, *others] = (row for _, row in read_rows(EXAMPLES / "articles.jsonl"))
    copies = [quake | {"id": n, "text": f"{quake['text']} Desk {n}."} for n in range(200)]
    write_rows(copies + others, source := tmp_path / "news.jsonl", ())
    output = tmp_path / "stories.jsonl"
    finish(start("cluster", source, "-o", output, "--ray", nodes.address, "--partition-size", 30))
    assert [row["story"] for _, row in read_rows(output)][:200] == [1] * 200


def kill_a_busy_worker(nodes, job):
    """Only a process that this test's own nodes started, and in the middle of a task."""
    import psutil

    raylets = [node.all_processes["raylet"][0].process.pid for node in nodes.list_all_nodes()]
    while job.poll() is None:
        for worker in (w for pid in raylets for w in psutil.Process(pid).children(recursive=True)):
            try:
                if "".join(worker.cmdline()).startswith("ray::_"):
                    os.kill(worker.pid, signal.SIGKILL)
                    return True
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.005)
    return False


def test_undated_stories_agree_though_a_worker_is_killed(nodes, tmp_path):
    folder, output = news(tmp_path, days=0), tmp_path / "stories"
    job = start("cluster", folder, "-o", output, *on(nodes))
    wait_for(job, "Encoding")
    killed = kill_a_busy_worker(nodes, job)
    finish(job)
    assert killed
    assert_agrees(output, folder, tmp_path)


def test_scores_are_those_of_the_local_path(nodes, tmp_path):
    pairs = tmp_path / "pairs.csv"
    ids = [f"a{number:02}" for number in range(1, 17)] + ["absent"]
    write_rows(({"id1": a, "id2": b} for a in ids for b in ids), pairs, ())
    command = ("score", pairs, "--articles", EXAMPLES / "articles.jsonl", "--fill")
    output, errors = finish(start(*command, *on(nodes)))
    assert output == finish(start(*command))[0]
    assert "Scored 256 of 289 pairs" in errors


def test_bad_input_and_ctrl_c_leave_an_earlier_output(nodes, tmp_path):
    source, output = tmp_path / "news.jsonl", tmp_path / "stories"
    source.write_text(json.dumps({"title": "Floods close the bridge"}) + '\n{"title": \n')
    output.mkdir()
    (earlier := output / "samestory-0.parquet").write_text("earlier")
    _, errors = finish(start("cluster", source, "-o", output, *on(nodes)), status=1)
    assert errors.splitlines()[-1].startswith(f"Error: {source}")

    job = start("cluster", EXAMPLES / "articles.jsonl", "-o", output, *on(nodes))
    wait_for(job, "Reading")
    time.sleep(1)
    job.send_signal(signal.SIGINT)
    finish(job, status=130)
    assert sorted(tmp_path.rglob("*")) == [source, output, earlier]
    assert earlier.read_text() == "earlier"


def test_local_starts_its_own_cluster_and_takes_an_empty_input(tmp_path):
    source, output = tmp_path / "news.csv", tmp_path / "stories.parquet"
    source.write_text("id,title\n")
    finish(start("cluster", source, "-o", output, "--ray", "local"))
    assert pq.read_table(output).column_names[:2] == ["id", "story"]
