"""Work for a `Worker`, which has to import it by name."""

import logging
import os
import time


def add(store, title):
    logging.getLogger("samestory").warning("Adding %s.", title)
    yield os.getpid()
    yield store.add([title]).counts["added"]


def read_story(store, number):
    yield store.story(number)


def crash(store):
    os._exit(9)


def idle(store):
    while True:
        yield os.getpid()
        time.sleep(0.05)
