-- A near miss. Decisions never delete one, so that undoing brings it back.
CREATE TABLE review_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    a INTEGER NOT NULL,  -- two parts for a `merge`, and else one or two articles
    b INTEGER,
    link REAL NOT NULL,
    doubt REAL NOT NULL,
    opened_by INTEGER,   -- the version whose arrival showed it,
    closed_by INTEGER,   -- and the one whose arrival showed that it no longer holds
    story INTEGER NOT NULL,
    other INTEGER,
    is_open INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX review_items_by_story ON review_items (story, other, a);
CREATE INDEX review_items_by_other ON review_items (other) WHERE other NOT NULL;
CREATE INDEX review_items_by_doubt ON review_items (doubt) WHERE is_open;
CREATE INDEX review_items_by_kind ON review_items (kind, doubt) WHERE is_open;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    made REAL NOT NULL,
    story INTEGER NOT NULL,
    other INTEGER,
    a INTEGER,                  -- the articles that stand for its two sides
    b INTEGER,
    request TEXT NOT NULL,      -- tells the same request when it comes twice
    revision INTEGER NOT NULL,
    undone INTEGER              -- the revision that took it back
);

-- The articles that a person placed. For a split, `former` is the part that each one left.
CREATE TABLE placements (
    key INTEGER NOT NULL,
    decision INTEGER NOT NULL,
    former INTEGER,
    PRIMARY KEY (key, decision)
) WITHOUT ROWID;
CREATE INDEX placements_by_decision ON placements (decision, former);

CREATE TABLE pair_labels (
    decision INTEGER NOT NULL,
    a INTEGER NOT NULL,
    b INTEGER NOT NULL,
    same INTEGER NOT NULL
);
