CREATE TABLE IF NOT EXISTS feeds (
    address BLOB PRIMARY KEY,  -- a hash, since a feed's URL may hold a password
    validators TEXT NOT NULL,
    seen TEXT NOT NULL
);

-- The feeds that `serve` and a bare `watch` follow.
CREATE TABLE subscriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    address BLOB NOT NULL UNIQUE,
    url TEXT NOT NULL,  -- or the path of a feed file
    title TEXT NOT NULL,
    allow_private INTEGER NOT NULL
);

-- How polling has gone, for any feed that was polled.
CREATE TABLE feed_health (
    address BLOB PRIMARY KEY,
    polled REAL NOT NULL,
    succeeded REAL,
    failed REAL,
    error TEXT,
    failures INTEGER NOT NULL,  -- in a row, the first of them at
    failing_since REAL,
    items REAL NOT NULL,        -- how many came out since
    counted_since REAL
) WITHOUT ROWID;
