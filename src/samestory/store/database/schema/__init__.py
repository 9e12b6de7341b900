"""The tables of a store."""

import sqlite3
from importlib.resources import files


def create_tables(db: sqlite3.Connection) -> None:
    for script in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if script.name.endswith(".sql"):
            run_script(db, script.read_text("utf-8"))


def run_script(db: sqlite3.Connection, script: str) -> None:
    """`executescript` would end the transaction."""
    statement = ""
    for line in script.splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
