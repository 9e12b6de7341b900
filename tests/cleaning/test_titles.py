import pytest

from samestory.article import Article
from samestory.cleaning.articles import clean


@pytest.mark.parametrize(
    ("title", "source", "url"),
    [
        ("Dam opens early - Vale Voice", "Vale Voice", None),
        ("Dam opens early | The Vale Voice", None, "https://www.valevoice.co.uk/a"),
        ("Vale Voice | Dam opens early", "valevoice.example", None),
        ("Dam opens early – valevoice.com", None, None),
        ("Dam opens early | Politics | Vale Voice", "Vale Voice", None),
        ("Opinion | Dam opens early", None, None),
        ("Dam opens early | The Vale Gazette - All that happens in the valley", None, None),
        ("Dam opens early - Il Corriere del Lago", None, None),
    ],
)
def test_takes_off_outlet_domain_and_section(title, source, url):
    assert clean(Article(title=title, source=source, url=url)).title == "Dam opens early"


def test_takes_off_a_chinese_outlet():
    assert clean(Article(title="大坝提前开闸放水_国内_山谷日报")).title == "大坝提前开闸放水"


@pytest.mark.parametrize(
    ("title", "source"),
    [
        ("Ukraine | Talks resume in Geneva", "ukraine.valevoice.example"),
        ("Talks resume in Geneva | Ukraine", "Vale Voice"),
        ("Amazon.com cuts jobs", "amazon.com"),
        ("Vale Voice wins press award", "Vale Voice"),
        ("Bayern - Dortmund 2:1", None),
        ("Rates Rise Again - Bad News", None),
        ("Storm Hits The Coast - Daily Life Disrupted", None),
        ("Health - the issue that will decide the vote", None),
        ("警方捣毁诈骗团伙-主犯落网", None),
        ("LONDON: Mayor quits", None),
        ("Access denied", None),
    ],
)
def test_never_eats_a_headline(title, source):
    text = "The report goes on at some length about what happened, and to whom. " * 4
    assert clean(Article(title=title, text=text, source=source)).title == title


def test_the_outlets_name_gives_way_to_the_first_sentence():
    text = "Mr. Ng opened the new dam on Friday. It took nine years to build."
    cleaned = clean(Article(title="The Vale Voice", text=text, source="valevoice.com"))
    assert (cleaned.title, cleaned.text) == ("Mr. Ng opened the new dam on Friday.", text)
