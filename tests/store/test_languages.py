from collections import Counter

import pytest

import samestory

HEADLINE = "Zachary Nowak weds Kaya"
MISREAD = {"id": "misread", "title": HEADLINE, "published": "2025-05-12T08:00+02:00", "desk": [1.5]}
OTHERS = [
    {"id": n, "title": f"{HEADLINE} at the harbour with their friends", "source": f"Outlet {n}"}
    for n in range(45)
]


@pytest.mark.parametrize(
    "batches", [[[MISREAD, *OTHERS]], [[MISREAD], OTHERS], [OTHERS, [MISREAD]]]
)
def test_a_misread_headline_gives_a_story_no_second_language(store, check, batches):
    assert samestory.cluster([MISREAD])[0].languages != ["en"]
    events = [event for batch in batches for event in store.add(batch).events]
    [story], [clustered] = store.stories(), samestory.cluster([MISREAD, *OTHERS])
    assert list(story.languages) == clustered.languages == ["en"]
    assert {event.lang for event in events} <= {None, "en"}
    assert store.add([MISREAD]).counts == {"unchanged": 1}
    check(store)


def test_a_language_that_a_row_names_stays(store, check):
    named = MISREAD | {"lang": "pl"}
    store.add([named])
    store.add(OTHERS)
    [story], [clustered] = store.stories(), samestory.cluster([named, *OTHERS])
    assert story.languages == Counter(en=45, pl=1)
    assert list(story.languages) == clustered.languages
    check(store)
