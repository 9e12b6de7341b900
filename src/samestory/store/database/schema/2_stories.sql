-- Each story id that was ever given out names a part, and an article lies in one part. A story is
-- the parts that joins connect, under the oldest of their ids. So a merge moves no article, and
-- dropping its join takes it back.
CREATE TABLE joins (
    one INTEGER NOT NULL,
    other INTEGER NOT NULL,
    yielding INTEGER,           -- the part that gave up its headline
    last_key INTEGER NOT NULL,  -- later articles were placed with the join in force
    revision INTEGER NOT NULL,
    decision INTEGER,           -- made by a person,
    version INTEGER             -- or by the arrival of this version
);
CREATE INDEX joins_by_part ON joins (one);
CREATE INDEX joins_by_yielding ON joins (yielding);
CREATE INDEX joins_by_decision ON joins (decision) WHERE decision NOT NULL;

-- All below follows from the articles and the joins.

-- The story of each part that has not its own id.
CREATE TABLE IF NOT EXISTS merged (id INTEGER PRIMARY KEY, story INTEGER NOT NULL);
CREATE INDEX merged_by_story ON merged (story);

CREATE TABLE IF NOT EXISTS stories (
    id INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    lead INTEGER NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL
);

-- One row: how many stories there are, and how many articles in them.
CREATE TABLE totals (articles INTEGER NOT NULL, stories INTEGER NOT NULL);
INSERT INTO totals VALUES (0, 0);
