-- A storyline takes the id of the story that began it, so the two kinds of id never clash.
CREATE TABLE storyline_members (
    story INTEGER PRIMARY KEY,
    storyline INTEGER NOT NULL
);
CREATE INDEX storyline_members_by_storyline ON storyline_members (storyline);

-- The storyline that each former id now leads to.
CREATE TABLE merged_storylines (
    id INTEGER PRIMARY KEY,
    storyline INTEGER NOT NULL,
    vacated INTEGER NOT NULL  -- its last story was moved away, and may yet come back
);
CREATE INDEX merged_storylines_by_storyline ON merged_storylines (storyline);

-- The stories that a storyline had when an import merged it away, for undoing that import.
CREATE TABLE storyline_joins (version INTEGER NOT NULL, id INTEGER NOT NULL, stories TEXT NOT NULL);

-- Where a story was before it was merged away, for the day that the merge is undone.
CREATE TABLE former_members (
    number INTEGER PRIMARY KEY,
    story INTEGER NOT NULL UNIQUE,
    storyline INTEGER NOT NULL,
    heir INTEGER NOT NULL,
    heir_storyline INTEGER  -- where the story that took it in was, if that one had to leave
);

-- The moves in force. The two storylines of a move are never merged.
CREATE TABLE moves (
    decision INTEGER PRIMARY KEY,
    story INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    target INTEGER NOT NULL
);

-- Each write ends by bringing the storylines of these stories up to date.
CREATE TABLE changed_stories (story INTEGER PRIMARY KEY);
INSERT INTO changed_stories SELECT id FROM stories;
CREATE TRIGGER story_changed AFTER INSERT ON stories BEGIN
    INSERT OR IGNORE INTO changed_stories VALUES (new.id);
END;
CREATE TRIGGER story_gone AFTER DELETE ON stories BEGIN
    INSERT OR IGNORE INTO changed_stories VALUES (old.id);
END;

-- All below follows from the members and the model.

CREATE TABLE storylines (
    id INTEGER PRIMARY KEY,
    stories INTEGER NOT NULL,
    size INTEGER NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    largest INTEGER NOT NULL,
    keys BLOB NOT NULL,  -- its terms in `storyline_keys`,
    day INTEGER,         -- and its day there
    label TEXT,          -- these two are NULL for a single story, which has its own
    profile BLOB
);
CREATE INDEX storylines_by_size ON storylines (size, last, first, stories);
CREATE INDEX storylines_by_last ON storylines (last, size, first, stories);

CREATE TABLE story_profiles (story INTEGER PRIMARY KEY, profile BLOB NOT NULL);

-- How many stories have each term in their profile.
CREATE TABLE term_frequencies (term INTEGER PRIMARY KEY, stories INTEGER NOT NULL);

-- Finds the storylines with a term that are nearest in time, and the largest.
CREATE TABLE storyline_keys (
    term INTEGER NOT NULL,
    day INTEGER NOT NULL,
    storyline INTEGER NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (term, day, storyline)
) WITHOUT ROWID;
CREATE INDEX storyline_keys_by_size ON storyline_keys (term, size) WHERE size > 2;
