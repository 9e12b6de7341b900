import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.training.notices.examples import table

HEADLINE = "Ferry sinks off Bergen with 40 aboard"
BODY = (
    "A ferry carrying forty people sank in heavy seas on Monday night. "
    "Two lifeboats reached the wreck within an hour and took everyone off."
)


BLOCK_PAGES = table("block_pages.tsv")
DATELINES = [
    "BERGEN (Fjord Wire) - ",
    "BERGEN, Norway (AP) — ",
    "Bergen (dpa) – ",
    "Bergen (Agence du Nord) – ",
    "Bergen, 3 mar (EFE).- ",
    "BERGEN, March 3 (Reuters) - ",
    "By Ida Holm and Per Lund BERGEN (Reuters) - ",
    "BERGEN: ",
    "(Reuters) - ",
    "By Ida Holm\n\n03.03.2024 18:15\n\nBERGEN -- ",
    f"Advertisement\n{HEADLINE}\n",
]
FOOTERS = [
    "\nRead also: Harbour fees to rise",
    "\n\nPhoto: Ida Holm\n\n© 2024 Fjord Media. All rights reserved.",
    "\nПодписывайтесь на наш канал",
    "\n(dpa/afp)",
    " Sign up for our newsletter to get the news in your inbox.",
    " [+2219 chars]",
]


@pytest.mark.parametrize(
    "text", [start + BODY for start in DATELINES] + [BODY + end for end in FOOTERS]
)
def test_peels_the_ends_of_a_body(text):
    assert clean(Article(title=HEADLINE, text=text)).text == BODY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("OSLO (AP) - A ferry sank.\nAll were saved.", "A ferry sank. (Oslo)\nAll were saved."),
        ("ТВЕРЬ, 3 мар - РИА Новости. Паром затонул.", "Паром затонул. (Тверь)"),
        ("(부산=연합뉴스) 김민수 기자 = 부산에서 배가 침몰했다.", "부산에서 배가 침몰했다."),
        ("新华社青岛3月3日电（记者王明）一艘渡轮沉没。", "一艘渡轮沉没。 (青岛)"),
        ("تونس (رويترز) - غرقت عبارة قرب تونس.", "غرقت عبارة قرب تونس."),
        ("UPDATE: A ferry sank.", "A ferry sank."),
    ],
)
def test_keeps_a_place_that_only_the_dateline_names(text, expected):
    assert clean(Article(text=text)).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "NASA — the space agency — lost a probe.",
        "Ida Holm (Labour) won the seat.",
        "By Monday the water had gone.\nThe town began to clean up.",
        "Holm: We will appeal.",
        "HOLM: Good evening.",
        "HOLM: What went wrong on the night of the storm?\nLUND: We do not know yet.",
        "One paragraph.\n\nAnother.\nA third.",
    ],
)
def test_leaves_real_openings_alone(text):
    assert clean(Article(text=text)).text == text


def test_a_block_page_is_no_article_but_its_headline_is():
    flagged = [clean(Article(title=title, text=text)).problem for _, title, text in BLOCK_PAGES]
    assert flagged.count(None) <= 0.02 * len(flagged)
    kept = [clean(Article(title=HEADLINE, text=text)) for _, _, text in BLOCK_PAGES]
    assert not any(article.problem for article in kept)
    assert kept.count(Article(title=HEADLINE)) >= 0.95 * len(kept)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Bank warns customers",
            "We will never call you to ask for your password. If you are asked to sign in through "
            "a link, please do not click it.",
        ),
        ("Music app starts a cheaper plan", "Only Premium subscribers can join for now."),
        ("This $5 tag locks your phone", "You must scan it to unlock distracting apps."),
        ("Log in with your face", "Selfies can be used for account access and verification."),
    ],
)
def test_a_brief_in_a_website_s_words_that_was_not_trained_on_stays(title, text):
    for article in (Article(title=title, text=text), Article(title=title, description=text)):
        assert clean(article) == article


def test_a_notice_before_or_after_the_body_is_removed():
    notice = (
        "We and our partners keep cookies on your device.\nYou can withdraw consent.\nAccept all"
    )
    for text in (f"{notice}\n{BODY}", f"{BODY}\n{notice}", f"{notice}\n{BODY}\n{notice}"):
        assert clean(Article(title=HEADLINE, text=text)).text == BODY


def test_an_article_in_the_words_of_notices_is_an_article():
    articles = [Article(title=title, text=text) for title, text in table("briefs.tsv")]
    assert sum(clean(article) == article for article in articles) >= 0.98 * len(articles)


@pytest.mark.parametrize(
    ("article", "cause"),
    [
        (Article(id="7"), "nothing to read"),
        (Article(title=" \u200b", text="<p></p>"), "nothing to read"),
        (Article(title="[Removed]", description="[Removed]", text="[Removed]"), "withdrawn"),
        (Article(title="404 Not Found"), "error page"),
        (Article(title="Seite nicht gefunden | Talbote", source="Talbote"), "error page"),
        (Article(title="Vale Voice: Error", text="Item has no metadata."), "error page"),
        (Article(title="Fehler 500 | Talbote"), "error page"),
        (Article(title="Ошибка"), "error page"),
        (Article(title="Just a moment..."), "not an article"),
        (Article(title="Vale Voice", source="valevoice.com"), "name of a site"),
        (Article(title="Inland", text="Der Damm hält noch… Weiterlesen\n" * 4), "section page"),
        (Article(title="Новости", text="Паром затонул у берега в шторм\n" * 6), "section page"),
        (Article(title=HEADLINE, problem="timed out"), "timed out"),
    ],
)
def test_says_why_there_is_no_article(article, cause):
    assert cause in clean(article).problem


def test_a_huge_text_keeps_its_middle():
    middle = f"{BODY}\n" * 70_000
    cleaned = clean(Article(title=HEADLINE, text=f"BERGEN (AP) - {middle}Source: AP"))
    assert cleaned.text == middle.strip()


PIECES = [HEADLINE, BODY, "\n", " ", " | ", "Vale Voice", "News", "OSLO (AP) - ", "&amp;", "Ã©"]
PIECES += DATELINES + FOOTERS + [text for _, _, text in BLOCK_PAGES[::6]]
FIELD = st.one_of(st.text(max_size=40), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(FIELD, FIELD, FIELD, st.sampled_from([None, "Vale Voice"]))
def test_cleaning_is_idempotent_and_changes_only_a_copy(title, description, text, source):
    article = Article("007", title, description, text, source=source, extra={"desk": 3})
    original = copy.deepcopy(article)
    cleaned = clean(article)
    assert article == original
    assert (cleaned.id, cleaned.source, cleaned.extra) == ("007", source, {"desk": 3})
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "We will send the news to you as it happens.\nSign up!",
        "Nós e empresas parceiras usamos dados da sua navegação para escolher a publicidade. "
        "Ao fechar este aviso, você concorda com isso.",
    ],
)
def test_a_block_page_in_unusual_words_goes_where_it_ignores_the_headline(text):
    assert clean(Article(title=HEADLINE, text=text)) == Article(title=HEADLINE)


def test_a_short_report_that_speaks_to_the_reader_stays():
    text = "If you booked the ferry from Bergen, sign in to your account and we will refund you."
    article = Article(title="Bergen ferry offers refunds to passengers", text=text)
    assert clean(article) == article
