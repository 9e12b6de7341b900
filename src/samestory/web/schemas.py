"""What the API takes and answers."""

from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, WithJsonSchema

from samestory.store.results import (
    ArticleId,
    DecisionKind,
    Event,
    Order,
    ReviewKind,
    SearchOrder,
    Status,
)
from samestory.stories.precedence import Certainty
from samestory.stories.units import Per
from samestory.web.queries import Count, Filters, Id, Words
from samestory.web.responses import Format
from samestory.web.settings import MAX_BATCH, MAX_PAGE_SIZE
from samestory.web.site import text_or_url

Item = TypeVar("Item")

_TEXT = {"type": ["string", "null"]}
_FIELDS = ("title", "description", "text", "lang", "published", "url", "source")
# Only described here: the fields are recognised by the code that reads files.
ArticleIn = Annotated[
    dict[str, Any] | str,
    AfterValidator(text_or_url),
    WithJsonSchema(
        {
            "description": "An article, or its text. One that is only a URL is downloaded.",
            "anyOf": [
                {
                    "type": "object",
                    "properties": {"id": {"type": ["string", "integer"]}}
                    | dict.fromkeys(_FIELDS, _TEXT),
                },
                {"type": "string"},
            ],
            "examples": [{"title": "Earthquake near Izmir kills three"}],
        }
    ),
]
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE)]
_REF = "What names it in a request: its id, or `ID@KEY` where another article has that id too."
_BATCH = Field(json_schema_extra={"maxItems": MAX_BATCH})


class Pair(BaseModel):
    a: ArticleIn
    b: ArticleIn


class Pairs(BaseModel):
    pairs: Annotated[list[Pair], _BATCH]


class Articles(BaseModel):
    articles: Annotated[list[ArticleIn], _BATCH]
    name: Words = Field("From the API", description="What the list of imports calls them.")


class Strict(BaseModel, extra="forbid"):
    """A misspelt filter must not quietly match everything, nor a misspelt undo the latest."""


class Paging(Strict):
    limit: Limit = 20
    offset: Count = 0


class Reading(Strict):
    reader: Words | None = Field(None, description="The language for headlines, such as `en`.")


class OneStory(Paging, Reading):
    pass


class StoryQuery(Filters, Paging, Reading):
    order: Order = "size"


class Searching(Filters, Paging, Reading):
    order: SearchOrder = "relevance"
    loose: bool = Field(True, description="Add a few `related` hits after the last match.")

    def options(self) -> dict[str, Any]:
        return (
            self.model_dump(include={"limit", "offset", "order", "loose", "reader"}) | self.where()
        )


class RowsQuery(Filters, Reading):
    q: Words | None = None
    per: Per = Per.ARTICLE
    order: SearchOrder | None = None
    limit: Count | None = Field(None, description="How many stories. By default all.")
    format: Format = "jsonl"


class WordSearch(Searching):
    q: Words = Field(description='Words, "a phrase", OR, -word, (), title:, source:, lang:.')


class ArticleSearch(Searching):
    query: ArticleIn


class ReviewQuery(Paging):
    kind: ReviewKind | None = None


class Deciding(Strict):
    seen: Count | None = Field(
        None,
        description="The `revision` that came with what you looked at. The request then applies "
        "once, and gets 409 if its stories were merged or split since.",
    )


class Merge(Deciding):
    story: Id
    other: Id


class Split(Deciding):
    story: Id
    articles: Annotated[list[ArticleId], _BATCH]


class Detach(Deciding):
    article: ArticleId


class Confirm(Deciding):
    item: Id


class Undo(Deciding):
    decision: Id | None = Field(None, description="By default the latest.")


class Refusal(BaseModel):
    detail: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    exact: bool = Field(description="If false, there are more than `total`.")


class Article(BaseModel):
    id: ArticleId
    ref: ArticleId = Field(description=_REF)
    title: str
    description: str
    text: str = Field(description="Only its start, except from `/api/article`.")
    lang: str | None
    published: datetime | date | None = Field(
        validation_alias=AliasChoices("published_as_given", "published"),
        description="A date where no time was given.",
    )
    url: str | None
    source: str | None
    problem: str | None


class Story(BaseModel):
    id: int
    storyline: int
    headline: str
    note: str | None = Field(description="A marked gloss or translation, for a `reader`.")
    size: int
    independent_reports: int
    lead: Article
    first: datetime
    last: datetime
    dated: bool = Field(description="If false, `first` and `last` are times of adding.")
    languages: dict[str, int]
    sources: dict[str, int]
    recent: int = Field(description="Its articles in the 24 hours up to the store's newest.")
    timeline: list[int] = Field(description="Its articles in equal steps from `first` to `last`.")


class Hit(BaseModel):
    story: Story
    article: Article
    match: Literal["same", "related", "words"] = Field(description="`total` leaves out `related`.")
    relevance: float
    matching: int = Field(description="How many of the story's articles have the words.")
    words: list[str] = Field(description="Those that matched, as `article` spells them.")
    passage: str | None


class Member(BaseModel):
    article: Article
    copy_of: ArticleId | None
    link: float | None
    by_hand: bool


class StoryDetail(Story):
    first_report: Member
    first_order: Certainty = Field(
        description="`tie` if outlets share the earliest time, `unknown` if one has only a date."
    )
    first_reports: list[Member] = Field(description="Those that may have been the first.")
    revision: int = Field(0, description="To send as `seen` with a decision.")
    members: list[Member] = Field(description="The earliest first, within `limit` and `offset`.")
    related: list[Hit]


class Outcome(BaseModel):
    id: ArticleId
    ref: ArticleId = Field(description=_REF)
    status: Status
    story: int | None
    problem: str | None


class Added(BaseModel):
    outcomes: list[Outcome]
    events: list[Event]
    import_id: int | None = Field(description="Null if there was no article.")


class Doubt(BaseModel):
    id: int
    kind: ReviewKind
    doubt: float
    link: float
    story: Story
    other: Story | None
    a: Article
    b: Article


class Queue(Page[Doubt]):
    revision: int = Field(description="To send as `seen` with a decision.")


class Decision(BaseModel):
    id: int
    kind: DecisionKind
    made: datetime
    story: int
    other: int | None
    headline: str | None
    other_headline: str | None
    repeated: bool = Field(description="The same request, with its `seen`, was done already.")
