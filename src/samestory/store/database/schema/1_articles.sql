-- Format 3 is the files of this folder, in order. Times are seconds since 1970, in UTC.
-- A table made with IF NOT EXISTS is the same in earlier formats, so a migration leaves it be.

CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT OR IGNORE INTO settings
VALUES ('revision', 0), ('last_article', 0), ('last_version', 0), ('last_story', 0);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    format TEXT,
    made REAL NOT NULL,
    finished INTEGER NOT NULL
);

-- The files and rows of an import that could not be read.
CREATE TABLE left_out (import INTEGER NOT NULL, place TEXT NOT NULL, cause TEXT NOT NULL);
CREATE INDEX left_out_by_import ON left_out (import);
CREATE TRIGGER import_removed AFTER DELETE ON imports BEGIN
    DELETE FROM left_out WHERE import = old.id;
END;

-- Every row of every import, in the order of arrival.
CREATE TABLE import_rows (
    number INTEGER PRIMARY KEY,
    import INTEGER NOT NULL,
    version INTEGER NOT NULL,
    status TEXT NOT NULL
);
CREATE INDEX import_rows_by_import ON import_rows (import);
CREATE INDEX import_rows_by_version ON import_rows (version);

-- An article as one row gave it. Imports that hold the same row share it.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    url_hash INTEGER,
    title_hash INTEGER,
    body_hash INTEGER,
    cells_hash INTEGER,
    data BLOB NOT NULL  -- JSON, compressed by zlib
);
CREATE INDEX versions_by_key ON versions (key, digest);
CREATE INDEX versions_by_url ON versions (url_hash, key) WHERE url_hash NOT NULL;
CREATE INDEX versions_by_title ON versions (title_hash, key) WHERE title_hash NOT NULL;
CREATE INDEX versions_by_body ON versions (body_hash, key) WHERE body_hash NOT NULL;
CREATE INDEX versions_by_cells ON versions (cells_hash, key) WHERE cells_hash NOT NULL;

-- What an article's versions add up to.
CREATE TABLE articles (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    id_is_number INTEGER NOT NULL,
    id_is_given INTEGER NOT NULL,
    version INTEGER NOT NULL,  -- the latest that changed it
    problem TEXT,
    given_lang TEXT,
    lang TEXT,
    source TEXT COLLATE NOCASE,
    added REAL NOT NULL,
    time REAL NOT NULL,        -- when it was published, or else added
    dated INTEGER NOT NULL,
    slack INTEGER NOT NULL,    -- how much later than `time` it may be: a day, for a bare date
    length INTEGER NOT NULL,
    merit REAL NOT NULL,       -- how good its headline is
    standing REAL NOT NULL,    -- how central it was in its story on arrival
    part INTEGER,              -- see 2_stories.sql. NULL with a problem, as is `story`
    story INTEGER,
    family INTEGER NOT NULL,   -- common to an article and its reprints
    copy_of INTEGER NOT NULL DEFAULT 0,
    link REAL
);
CREATE INDEX articles_by_id ON articles (id);
CREATE INDEX articles_by_story ON articles (
    story, key, part, family, copy_of, time, dated, slack, length, merit, standing, link,
    lang, source
);
CREATE INDEX articles_by_time ON articles (dated, time);
CREATE INDEX articles_by_source ON articles (source) WHERE length > 0;

-- Each article as cleaned alone, and what is left of it without its outlet's boilerplate.
CREATE TABLE IF NOT EXISTS texts (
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

CREATE TABLE IF NOT EXISTS encodings (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
