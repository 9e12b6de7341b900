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
    reports INTEGER NOT NULL,
    lead INTEGER NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    heat REAL NOT NULL
);

-- A story's languages and outlets. The first report of each lies from `earliest` to `latest`.
CREATE TABLE facets (
    story INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    articles INTEGER NOT NULL,
    earliest REAL,
    latest REAL,
    PRIMARY KEY (story, kind, name)
) WITHOUT ROWID;
CREATE INDEX facets_by_name ON facets (kind, name, story, earliest, latest);

CREATE TABLE tallies (
    kind TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    articles INTEGER NOT NULL,
    stories INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO tallies VALUES ('all', '', 0, 0);

CREATE TRIGGER facet_added AFTER INSERT ON facets BEGIN
    INSERT INTO tallies VALUES (new.kind, new.name, new.articles, 1)
    ON CONFLICT (kind, name) DO UPDATE SET articles = articles + new.articles, stories = stories + 1;
END;
CREATE TRIGGER facet_changed AFTER UPDATE ON facets BEGIN
    UPDATE tallies SET articles = articles + new.articles - old.articles
    WHERE kind = old.kind AND name = old.name;
END;
CREATE TRIGGER facet_removed AFTER DELETE ON facets BEGIN
    UPDATE tallies SET articles = articles - old.articles, stories = stories - 1
    WHERE kind = old.kind AND name = old.name;
    DELETE FROM tallies WHERE kind = old.kind AND name = old.name AND stories = 0;
END;
