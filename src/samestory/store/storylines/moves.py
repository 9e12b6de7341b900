"""A person moves a story into or out of a storyline. Later articles never overrule it."""

from sqlite3 import Connection

from samestory.errors import InputError
from samestory.store.database.sql import take_numbers, value
from samestory.store.session import Session
from samestory.store.stories.membership import follow, story_of
from samestory.store.storylines import membership, updating
from samestory.store.storylines.membership import storyline_of


def plan(db: Connection, story: int, storyline: int | None) -> tuple[int | None, int]:
    """The storyline that is meant, and the largest other story of that one or of the one left."""
    origin = value(db, f"SELECT {storyline_of('?')}", story)
    target = None if storyline is None else membership.resolve(db, storyline)
    if origin == target:
        raise InputError(f"Story {story} is in storyline {target} already.")
    others = "FROM storyline_members JOIN stories ON id = story WHERE storyline = ? AND id != ?"
    if not (
        beside := value(db, f"SELECT id {others} ORDER BY size DESC, id", target or origin, story)
    ):
        raise InputError(f"Story {story} shares no storyline with another.")
    return target, beside


def carry_out(session: Session, decision: int, story: int, target: int | None) -> None:
    """Without a `target`, the story begins a storyline of its own."""
    db = session.db
    origin = value(db, f"SELECT {storyline_of('?')}", story)
    target = target or take_numbers(db, "last_story", 1)[0]
    membership.place(db, story, target)
    db.execute("INSERT INTO moves VALUES (?, ?, ?, ?)", (decision, story, origin, target))
    updating.save_again(session, (origin, target))


def take_back(session: Session, decision: int) -> None:
    """Does nothing for a decision that is no move."""
    db = session.db
    query = "DELETE FROM moves WHERE decision = ? RETURNING story, origin"
    for part, origin in db.execute(query, (decision,)).fetchall():
        story = follow(db, part)
        later = (
            f"SELECT min(decision) FROM moves WHERE decision > ? AND {story_of('moves.story')} = ?"
        )
        if following := value(db, later, decision, story):
            # The story stays where the later move put it, and goes back further with that one.
            db.execute("UPDATE moves SET origin = ? WHERE decision = ?", (origin, following))
        elif value(db, f"SELECT {storyline_of('?')}", story):
            updating.save_again(session, membership.put_back(db, story, origin))
