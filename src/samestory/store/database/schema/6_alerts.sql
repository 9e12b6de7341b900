-- These tables name articles by key and hold none of their words, so removing one erases it here.

-- An alert watches a query or a storyline. A daily brief is kept as one too.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    query TEXT NOT NULL,
    storyline INTEGER,
    min_outlets INTEGER NOT NULL,
    reader TEXT,
    daily TEXT,  -- a brief's time of day, in
    zone TEXT,
    due REAL     -- and when the next is to be queued
);

-- Articles that match an alert, in stories that have too few outlets as yet.
CREATE TABLE waiting_matches (
    key INTEGER NOT NULL,
    alert INTEGER NOT NULL,
    PRIMARY KEY (key, alert)
) WITHOUT ROWID;

-- A story has met an alert. It is named by a part, which no merge changes. A row without an
-- article is shown nowhere: the story was in the backlog.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    alert INTEGER NOT NULL,
    part INTEGER NOT NULL,
    key INTEGER,
    made REAL NOT NULL,
    unread INTEGER NOT NULL
);
CREATE INDEX notices_by_part ON notices (part, alert);
CREATE INDEX notices_by_key ON notices (key, alert) WHERE key NOT NULL;
CREATE INDEX notices_by_alert ON notices (alert, unread) WHERE key NOT NULL;

CREATE TABLE destinations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,  -- what may be shown of it
    sent REAL,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0
);

-- Which alert goes where. The alert 0 stands for all.
CREATE TABLE routes (
    alert INTEGER NOT NULL,
    destination INTEGER NOT NULL,
    PRIMARY KEY (alert, destination)
) WITHOUT ROWID;

-- What is still to be sent: a notice, or the brief of a period.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    destination INTEGER NOT NULL,
    alert INTEGER NOT NULL,
    notice INTEGER,
    since REAL,
    until REAL
);
CREATE INDEX deliveries_by_destination ON deliveries (destination);
CREATE INDEX deliveries_by_notice ON deliveries (notice);

CREATE TRIGGER alert_removed AFTER DELETE ON alerts BEGIN
    DELETE FROM waiting_matches WHERE alert = old.id;
    DELETE FROM notices WHERE alert = old.id;
    DELETE FROM deliveries WHERE alert = old.id;
    DELETE FROM routes WHERE alert = old.id;
END;
CREATE TRIGGER route_removed AFTER DELETE ON routes
WHEN NOT EXISTS (SELECT 1 FROM routes WHERE destination = old.destination) BEGIN
    DELETE FROM deliveries WHERE destination = old.destination;
    DELETE FROM destinations WHERE id = old.destination;
END;
CREATE TRIGGER alerted_article_removed AFTER DELETE ON articles
WHEN EXISTS (SELECT 1 FROM alerts) BEGIN
    DELETE FROM waiting_matches WHERE key = old.key;
    DELETE FROM deliveries WHERE notice IN (SELECT id FROM notices WHERE key = old.key);
    DELETE FROM notices WHERE key = old.key;
    DELETE FROM notices
    WHERE part IN (SELECT id FROM merged WHERE story = old.story UNION SELECT old.story)
        AND key IS NULL AND NOT EXISTS (SELECT 1 FROM articles WHERE story = old.story);
END;
