"""What a batch of articles did to the stories."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from sqlite3 import Connection

from samestory.article import Article
from samestory.store import records
from samestory.store.database import IN_LIST, column, listed
from samestory.store.results import Event
from samestory.stories.results import headline_of


def snapshot(db: Connection, stories: Collection[int]) -> dict[int, set[str]]:
    """The languages of those of the stories that exist."""
    chosen = listed(stories)
    languages: dict[int, set[str]] = {
        story: set() for story in column(db, f"SELECT id FROM stories WHERE id {IN_LIST}", chosen)
    }
    query = f"SELECT story, name FROM facets WHERE story {IN_LIST} AND +kind = 'lang'"
    for story, lang in db.execute(query, (chosen,)):
        languages[story].add(lang)
    return languages


def since(
    db: Connection,
    before: Mapping[int, set[str]],
    arrivals: Iterable[tuple[int, Article]],
    merges: Mapping[int, int],
) -> list[Event]:
    gained: defaultdict[int, list[Article]] = defaultdict(list)
    for story, article in arrivals:
        gained[story].append(article)
    absorbed: defaultdict[int, list[int]] = defaultdict(list)
    for old, story in merges.items():
        absorbed[story].append(old)
    query = f"SELECT id, size, lead FROM stories WHERE id {IN_LIST} ORDER BY id"
    stories = db.execute(query, (listed({*gained, *absorbed}),)).fetchall()
    leads = records.articles(db, [lead for _, _, lead in stories])
    events = []
    for story, size, lead in stories:
        facts, new = (story, size, headline_of(leads[lead])), gained[story]
        if story in absorbed:
            events.append(Event("stories_merged", *facts, [], merged=absorbed[story]))
        if new:
            ids = [article.id for article in new]
            events.append(Event("story_grew" if story in before else "new_story", *facts, ids))
        if story in before:
            for lang in sorted({a.lang for a in new if a.lang} - before[story]):
                events.append(
                    Event("new_language", *facts, [a.id for a in new if a.lang == lang], lang)
                )
    return events
