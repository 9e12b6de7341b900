-- Format 2. docs/monitoring.md describes it. Times are seconds since 1970, in UTC.

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO settings VALUES ('revision', 0), ('last_article', 0), ('last_story', 0);

CREATE TABLE articles (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    id_is_number INTEGER NOT NULL,
    digest BLOB NOT NULL,
    problem TEXT,
    lang TEXT,
    source TEXT COLLATE NOCASE,
    time REAL NOT NULL,       -- when it was published, or else added
    dated INTEGER NOT NULL,
    length INTEGER NOT NULL,
    merit REAL NOT NULL,      -- how well it would do as a lead
    story INTEGER,            -- NULL with a problem
    family INTEGER NOT NULL,  -- common to an article and its reprints
    copy_of INTEGER NOT NULL DEFAULT 0,
    link REAL
);
CREATE INDEX articles_by_story
ON articles (story, key, family, copy_of, time, dated, length, merit, link, lang, source);
CREATE INDEX articles_by_time ON articles (dated, time);
CREATE INDEX articles_by_source ON articles (source) WHERE length > 0;

-- Each article as cleaned alone, and what is left of it without its outlet's boilerplate.
CREATE TABLE texts (
    key INTEGER PRIMARY KEY,
    published TEXT,
    url TEXT,
    extra TEXT,
    title TEXT NOT NULL,
    new_title TEXT,
    keeps_description INTEGER NOT NULL,
    text_start INTEGER NOT NULL,
    text_end INTEGER NOT NULL,
    description TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE encodings (key INTEGER PRIMARY KEY, record BLOB NOT NULL);

CREATE TABLE stories (
    id INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    reports INTEGER NOT NULL,
    lead INTEGER NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    heat REAL NOT NULL
);
CREATE INDEX stories_by_size ON stories (size, last, first);
CREATE INDEX stories_by_last ON stories (last, size, first);
CREATE INDEX stories_by_heat ON stories (heat, size, last, first);

-- What a list shows of a large story, ready to read. A story without a row is worked out.
CREATE TABLE outlines (
    story INTEGER PRIMARY KEY,
    languages TEXT NOT NULL,
    sources TEXT NOT NULL,
    times BLOB NOT NULL
);
CREATE TRIGGER story_saved AFTER INSERT ON stories BEGIN
    DELETE FROM outlines WHERE story = new.id;
END;
CREATE TRIGGER story_removed AFTER DELETE ON stories BEGIN
    DELETE FROM outlines WHERE story = old.id;
END;

CREATE TABLE merged (id INTEGER PRIMARY KEY, story INTEGER NOT NULL);

-- A story's languages and outlets.
CREATE TABLE facets (
    story INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    articles INTEGER NOT NULL,
    published REAL,
    PRIMARY KEY (story, kind, name)
) WITHOUT ROWID;
CREATE INDEX facets_by_name ON facets (kind, name, story, published);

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

-- The review queue. The subject is the other story of a `merge`, or an article.
CREATE TABLE doubts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    story INTEGER NOT NULL,
    kind TEXT NOT NULL,
    subject INTEGER NOT NULL,
    partner INTEGER,
    link REAL NOT NULL,
    doubt REAL NOT NULL,
    UNIQUE (kind, subject, story)
);
CREATE INDEX doubts_by_story ON doubts (story);
CREATE INDEX doubts_by_doubt ON doubts (doubt);
CREATE INDEX doubts_by_kind ON doubts (kind, doubt);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    made REAL NOT NULL,
    story INTEGER NOT NULL,
    other INTEGER,
    answered TEXT NOT NULL  -- the review items that it settled, which undoing brings back
);
-- The articles that a decision is about, and the story that each was in.
CREATE TABLE pins (
    key INTEGER NOT NULL,
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    story INTEGER NOT NULL,
    PRIMARY KEY (key, decision)
) WITHOUT ROWID;
CREATE INDEX pins_by_decision ON pins (decision);
CREATE TABLE rulings (
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    a INTEGER NOT NULL,
    b INTEGER NOT NULL,
    same INTEGER NOT NULL
);

CREATE TABLE feeds (
    address BLOB PRIMARY KEY,  -- a hash, since a feed's URL may hold a password
    validators TEXT NOT NULL,
    seen TEXT NOT NULL
);
