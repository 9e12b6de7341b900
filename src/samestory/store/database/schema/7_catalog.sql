-- What lists, filters and searches need of each article, packed. See browse/catalog.py.
CREATE TABLE catalog (block INTEGER PRIMARY KEY, entries BLOB NOT NULL);
CREATE TABLE origins (id INTEGER PRIMARY KEY, lang TEXT, source TEXT, site TEXT);

-- Each write ends by bringing the catalog's entries for these articles up to date.
CREATE TABLE changed_articles (key INTEGER PRIMARY KEY);
CREATE TRIGGER article_saved AFTER INSERT ON articles BEGIN
    INSERT OR IGNORE INTO changed_articles VALUES (new.key);
END;
CREATE TRIGGER article_changed AFTER UPDATE OF story, copy_of, lang, source, time, slack, merit
ON articles BEGIN
    INSERT OR IGNORE INTO changed_articles VALUES (new.key);
END;
CREATE TRIGGER article_gone AFTER DELETE ON articles BEGIN
    INSERT OR IGNORE INTO changed_articles VALUES (old.key);
END;
