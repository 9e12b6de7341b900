import os
from contextlib import closing

import pytest
import worker_tasks

from samestory.errors import NotFoundError, SamestoryError
from samestory.store.store import Store
from samestory.store.worker import Worker


@pytest.fixture
def working(tmp_path):
    with Store(tmp_path / "news.db") as store, closing(Worker(store)) as worker:
        yield store, worker


def test_items_logs_and_errors_come_from_one_other_process(working, caplog):
    store, worker = working
    process, added = worker.run(worker_tasks.add, "Ferry to Skarvoy resumes after repair")
    assert (process != os.getpid(), added, len(store)) == (True, 1, 1)
    assert "Adding Ferry to Skarvoy" in caplog.text
    with pytest.raises(NotFoundError, match="99"):
        list(worker.run(worker_tasks.read_story, 99))
    assert next(worker.run(worker_tasks.idle)) == process


def test_a_crash_is_told_and_closing_ends_the_work(working):
    _, worker = working
    with pytest.raises(SamestoryError, match="ended"):
        list(worker.run(worker_tasks.crash))
    items = worker.run(worker_tasks.idle)
    next(items)
    worker.close()
    with pytest.raises(SamestoryError, match="was stopped"):
        list(items)
