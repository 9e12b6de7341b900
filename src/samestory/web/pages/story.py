"""One story: its reports, how it spread, and splitting or merging it."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from samestory.errors import InputError, NotFoundError
from samestory.store.results import Member, Page, StorySummary
from samestory.web.pages.listing import PER_PAGE, Pager, card
from samestory.web.pages.review import Findings, Outcome, Place, decision_named, glossed
from samestory.web.queries import Count, Id, PageNumber, Words
from samestory.web.reader import Reader
from samestory.web.responses import page
from samestory.web.site import CurrentSite
from samestory.web.spread import Spread

_REPRINTS_FOLDED = 30
_NAMES_A_STORY = re.compile(r"(?:\S*/stories/|story\s*|#)?([0-9]{1,15})(?:[/?#]\S*)?", re.I)

router = APIRouter()


class StoryQuery(Place, Outcome):
    page: PageNumber | None = None
    """By default the one with the first ticked article."""
    mode: Literal["read", "split"] = "read"
    reprints_of: Id | None = None
    article: tuple[str, ...] = ()
    """Those that are ticked."""
    origin: Literal["queue", "story"] = "story"
    back: Annotated[str, Field(max_length=8_000)] = ""
    """The query string of the list that led here."""
    seen: Count | None = None


@router.get("/stories/{id}")
def story(
    request: Request,
    id: Id,
    query: Annotated[StoryQuery, Query()],
    site: CurrentSite,
    reader: Reader,
) -> Response:
    store = site.store
    seen, found = store.revision, store.story(id, reader=reader)
    reports, reprints = _folded(found.members)
    if original := next((m for m in reports if m.article.key == query.reprints_of), None):
        reports, reprints = reprints[original.article.key], defaultdict(list)
    ticked = set(query.article) & {str(member.article.ref) for member in found.members}

    def with_reprints(member: Member) -> set[str]:
        folded = reprints[member.article.key][:_REPRINTS_FOLDED]
        return {str(each.article.ref) for each in (member, *folded)}

    first = next((n for n, member in enumerate(reports) if ticked & with_reprints(member)), 0)
    pager = Pager.of(query.page or first // PER_PAGE + 1, Page([], len(reports)))
    number = min(pager.number, pager.pages)
    shown = reports[(number - 1) * PER_PAGE :][:PER_PAGE]
    return page(
        request,
        "story.html",
        query=query,
        seen=seen,
        story=found,
        card=card(found),
        spread=Spread.of([member.article for member in found.members if member.dated]),
        around=store.context(found.id, reader=reader),
        reports=shown,
        glossed=glossed(store, [m.article for m in (*shown, *found.first_reports[:4])], reader),
        reprints=reprints,
        most_folded=_REPRINTS_FOLDED,
        original=original,
        findings={
            member.article.key: Findings.of(store, member.article, found.lead, reader)
            for member in shown
            if member.article.key != found.lead.key
        },
        pager=Pager(number, pager.pages),
        splitting=query.mode == "split" and found.size > 1,
        ticked=ticked,
        here=reports[first] if ticked and not query.page else None,
        ticked_elsewhere=sorted(ticked.difference(*map(with_reprints, shown))),
        decided=decision_named(store, query.decided),
    )


@router.get("/stories/{id}/merge")
def merge(request: Request, id: Id, site: CurrentSite, reader: Reader, q: Words = "") -> Response:
    """Finds the story to merge this one with: by words, by its number or by its address."""
    store, words, cause = site.store, q.strip(), ""
    seen, found = store.revision, store.story(id, reader=reader)
    others: list[StorySummary] = []
    if named := _NAMES_A_STORY.fullmatch(words):
        with suppress(NotFoundError):
            others.append(store.story(int(named[1]), reader=reader))
    try:
        if not (named and others and named[1] != words):
            hits = site.search(words, PER_PAGE, 0, reader=reader).items if words else found.related
            others += [hit.story for hit in hits]
    except InputError as error:
        cause = str(error)
    cards = {other.id: card(other) for other in others if other.id != found.id}
    return page(
        request, "merge.html", seen=seen, story=found, q=words, cause=cause, cards=cards.values()
    )


def _folded(members: list[Member]) -> tuple[list[Member], dict[int, list[Member]]]:
    """The reports, and the reprints under each one's key. Two articles may share an id."""
    originals = {member.article.key for member in members if member.original_key is None}
    reports, reprints = [], defaultdict(list)
    for member in members:
        if member.original_key in originals:
            reprints[member.original_key].append(member)
        else:
            reports.append(member)
    return reports, reprints
