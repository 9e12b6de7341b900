-- From format 1. A story gets its outline when it next changes.

DROP INDEX articles_by_story;
CREATE INDEX articles_by_story
ON articles (story, key, family, copy_of, time, dated, length, merit, link, lang, source);

DROP INDEX articles_by_time;
CREATE INDEX articles_by_time ON articles (dated, time);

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
