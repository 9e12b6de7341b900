CREATE TABLE IF NOT EXISTS feeds (
    address BLOB PRIMARY KEY,  -- a hash, since a feed's URL may hold a password
    validators TEXT NOT NULL,
    seen TEXT NOT NULL
);
