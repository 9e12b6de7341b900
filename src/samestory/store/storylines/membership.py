"""Which storyline each story is in, and where former ids lead. Nothing here needs the model."""

from collections.abc import Collection, Mapping
from sqlite3 import Connection

from samestory.errors import NotFoundError
from samestory.store.database.sql import IN_LIST, column, listed, setting, storable, value
from samestory.store.stories.membership import story_of

_SPLIT_OFF = "SELECT 1 FROM decisions WHERE kind IN ('split', 'detach') AND other = ?"


def storyline_now(id_: str) -> str:
    """SQL for the storyline that an id leads to."""
    return f"coalesce((SELECT g.storyline FROM merged_storylines g WHERE g.id = {id_}), {id_})"


def storyline_of(story: str) -> str:
    """SQL for a story's storyline."""
    return f"(SELECT w.storyline FROM storyline_members w WHERE w.story = {story})"


def resolve(db: Connection, id_: int) -> int:
    query = f"SELECT id FROM storylines WHERE id = {storyline_now('?1')}"
    if not (found := value(db, query, storable(id_))):
        raise NotFoundError(f"The store has no storyline {id_}.")
    return int(found)


def kept_apart(db: Connection) -> list[tuple[int, int]]:
    """The pairs of storylines between which a person has moved a story."""
    pairs = f"SELECT {storyline_now('origin')} x, {storyline_now('target')} y FROM moves"
    return db.execute(f"SELECT x, y FROM ({pairs}) WHERE x != y").fetchall()


def merge(db: Connection, targets: Mapping[int, int], vacated: bool = False) -> None:
    """Give each of these storylines' stories and ids to its target."""
    pairs = [(target, id_) for id_, target in targets.items()]
    for table in ("storyline_members", "merged_storylines"):
        db.executemany(f"UPDATE {table} SET storyline = ? WHERE storyline = ?", pairs)
    rows = ((id_, target, vacated) for id_, target in targets.items())
    db.executemany("INSERT OR REPLACE INTO merged_storylines VALUES (?, ?, ?)", rows)


def remember(db: Connection, storylines: Collection[int]) -> None:
    """Call it before the running import merges these storylines away."""
    db.execute(
        "INSERT INTO storyline_joins SELECT ?, storyline, json_group_array(story) "
        f"FROM storyline_members WHERE storyline {IN_LIST} GROUP BY storyline",
        (setting(db, "last_version"), listed(storylines)),
    )


def take_back(db: Connection, versions: str) -> None:
    """Part the storylines that the arrival of these listed versions merged."""
    query = f"DELETE FROM storyline_joins WHERE version {IN_LIST} RETURNING rowid, id, stories"
    for _, id_, stories in sorted(db.execute(query, (versions,)).fetchall(), reverse=True):
        joined = value(db, f"SELECT {storyline_now('?1')}", id_)
        own = f"storyline = ? AND story {IN_LIST} AND story NOT IN (SELECT story FROM moves)"
        if joined != id_ and value(
            db, f"SELECT 1 FROM storyline_members WHERE {own}", joined, stories
        ):
            changed = "INSERT OR IGNORE INTO changed_stories SELECT story FROM storyline_members"
            db.execute(f"{changed} WHERE storyline = ?", (joined,))
            db.execute("DELETE FROM merged_storylines WHERE id = ?", (id_,))
            db.execute(
                f"UPDATE storyline_members SET storyline = ? WHERE {own}", (id_, joined, stories)
            )
            if _is_empty(db, joined):
                merge(db, {id_: joined})


def place(db: Connection, story: int, storyline: int) -> None:
    """If that empties the story's former storyline, its id goes along."""
    former = value(db, f"SELECT {storyline_of('?')}", story)
    db.execute("INSERT OR REPLACE INTO storyline_members VALUES (?, ?)", (story, storyline))
    if former and _is_empty(db, former):
        merge(db, {former: storyline}, vacated=True)


def follow_stories(db: Connection, changed: Collection[int]) -> tuple[set[int], set[int]]:
    """Take in new stories and drop those that are gone. Returns the storylines that this touches,
    and the stories that are new."""
    chosen = listed(changed)
    held = f"SELECT storyline FROM storyline_members WHERE story {IN_LIST}"
    touched = set(column(db, held, chosen))
    unplaced = f"SELECT id FROM stories WHERE id {IN_LIST} AND {storyline_of('id')} IS NULL"
    parted: dict[int, int] = {}
    if column(db, f"SELECT 1 FROM former_members WHERE story IN ({unplaced}) LIMIT 1", chosen):
        # A merge was undone. All of these stories' merges are unwound, and those in force redone.
        own = f"{story_of('former_members.story')} {IN_LIST}"
        rows = db.execute(f"DELETE FROM former_members WHERE {own} RETURNING *", (chosen,))
        for _, story, storyline, heir, former in sorted(rows, reverse=True):
            touched |= put_back(db, story, storyline)
            if former and value(db, f"SELECT {storyline_of('?')}", heir):
                touched |= put_back(db, heir, former)
            changed, parted[heir] = {*changed, story}, story
        chosen = listed(changed)
    # What a person splits off is another stage of the same affair more often than not.
    db.execute(
        "INSERT INTO storyline_members SELECT other, storyline FROM decisions d "
        f"JOIN storyline_members m ON m.story = {story_of('d.story')} "
        f"WHERE kind IN ('split', 'detach') AND other IN ({unplaced})",
        (chosen,),
    )
    new = column(db, unplaced, chosen)
    db.execute(f"DELETE FROM merged_storylines WHERE id {IN_LIST}", (listed(new),))
    db.executemany("INSERT INTO storyline_members VALUES (?1, ?1)", ((story,) for story in new))

    gone = db.execute(
        f"SELECT story, {story_of('g.story')} FROM storyline_members g WHERE story {IN_LIST} "
        "AND NOT EXISTS (SELECT 1 FROM stories WHERE id = g.story)",
        (chosen,),
    )
    for story, heir in gone.fetchall():
        own = value(db, f"SELECT {storyline_of('?')}", story)
        touched |= _drop(db, story, heir)
        # An undone merge took all that was left of the story, so its storyline's id follows them.
        theirs = value(db, f"SELECT {storyline_of('?')}", parted.get(story))
        if story == heir and theirs and _is_empty(db, own):
            merge(db, {own: theirs}, vacated=True)

    # A story is where a person last put it, or any story that has since merged into it.
    latest = f"SELECT {story_of('moves.story')} s, target, max(decision) FROM moves GROUP BY 1"
    for story, target, own in db.execute(
        f"SELECT s, {storyline_now('target')}, {storyline_of('s')} FROM ({latest}) "
        f"WHERE s {IN_LIST}",
        (chosen,),
    ).fetchall():
        if own and own != target:
            touched.add(own)
            place(db, story, target)
    return touched.union(column(db, held, chosen)), set(new)


def put_back(db: Connection, story: int, storyline: int) -> set[int]:
    """Return a story to a storyline that it left. Returns the storylines that this touches."""
    present = value(db, f"SELECT {storyline_of('?')}", story)
    db.execute("DELETE FROM merged_storylines WHERE id = ? AND vacated", (storyline,))
    home = value(db, f"SELECT {storyline_now('?1')}", storyline)
    place(db, story, home)
    return {present or home, home}


def _drop(db: Connection, story: int, heir: int) -> set[int]:
    """For a story that was removed, or merged into its `heir`. Returns the storylines touched."""
    own = value(db, "DELETE FROM storyline_members WHERE story = ? RETURNING storyline", story)
    if not (theirs := value(db, f"SELECT {storyline_of('?')}", heir)):
        return {own}
    leaves = theirs != own and bool(value(db, "SELECT 1 FROM moves WHERE story = ?", story))
    if theirs != own and not leaves:
        if _is_empty(db, own):
            merge(db, {own: theirs}, vacated=True)
        elif leaves := not value(db, _SPLIT_OFF, story) and _is_free_and_alone(db, heir, theirs):
            place(db, heir, own)
    row = story, own, heir, theirs if leaves else None
    db.execute("INSERT OR REPLACE INTO former_members VALUES (NULL, ?, ?, ?, ?)", row)
    return {own, theirs}


def _is_empty(db: Connection, storyline: int) -> bool:
    return not value(db, "SELECT 1 FROM storyline_members WHERE storyline = ?", storyline)


def _is_free_and_alone(db: Connection, story: int, storyline: int) -> bool:
    others = "SELECT 1 FROM storyline_members WHERE storyline = ? AND story != ?"
    is_held = any(storyline in pair for pair in kept_apart(db))
    return not (is_held or value(db, others, storyline, story))
