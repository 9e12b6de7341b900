import pytest

from samestory.article import Article
from samestory.cleaning.articles import clean


@pytest.mark.parametrize(
    "title",
    [
        "Tag: Harbour fees",
        "Ida Holm - latest news, photos and videos | Vale Voice",
        "Ferries | Page 3 of 12",
        "Search results for “ferry”",
        "Nachrichten zum Thema Fähre",
        "Новости по теме «Паром»",
        "渡輪 關鍵字",
        "渡輪| 搜尋標籤",
        "渡輪相關報導 | 河谷日報 HEGU.COM",
        "フェリーのニュース一覧",
    ],
)
def test_a_tag_page_is_no_article(title):
    assert "tag, topic or search page" in clean(Article(title=title, source="河谷日報")).problem


@pytest.mark.parametrize(
    "article",
    [
        Article(title="Fire destroys part of the National Archives"),
        Article(title="News about the ferry strike leaves islanders furious"),
        Article(title="年度十大關鍵字"),
        Article(title="渡輪停駛，乘客怒批官方淡化相關報導"),
        Article(title="Ferry strike: latest news", text="Talks broke down again at noon. " * 9),
    ],
)
def test_news_in_the_words_of_a_tag_page_stays(article):
    assert clean(article).problem is None
