import random

import pytest

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.outlets import Outlets, read_outlets


def identify(*sources, table=()):
    """Each source is a name, or a name and the site of its URL."""
    pairs = [(source, None) if isinstance(source, str) else source for source in sources]
    articles = [Article(source=name, url=site and f"https://{site}/a") for name, site in pairs]
    outlets = Outlets.among(articles, table)
    names = [outlets[name].name for name, _ in pairs]
    again = Outlets.among(random.Random(0).sample(articles, len(articles)), table)
    assert [again[name].name for name, _ in pairs] == names
    return names


@pytest.mark.parametrize(
    ("sources", "name"),
    [
        (["feeds.reuters.com", "Reuters", "REUTERS (blog)", "https://www.reuters.com"], "Reuters"),
        (["de.euronews.com", "fr.euronews.com", "euronews.com"], "euronews.com"),
        ([("Euronews Español", "es.euronews.com"), ("euronews", "euronews.com")], "euronews"),
        (["theguardian.com", "The Guardian", "The Guardian", "the guardian"], "The Guardian"),
        ([("The New York Times", "www.nytimes.com"), "rss.nytimes.com"], "The New York Times"),
        (["news.bbc.co.uk", ("BBC Sport", "bbc.co.uk"), "BBC"], "BBC"),
        (["feeds.courier.example", "Courier"], "Courier"),
        (["El País", "El País", "El Pais"], "El País"),
    ],
)
def test_spellings_of_one_outlet(sources, name):
    assert set(identify(*sources)) == {name}


@pytest.mark.parametrize(
    "sources",
    [
        ["abc.es", "abc.net.au", "ABC"],
        ["dailymail.co.uk", "telegraph.co.uk"],
        ["one.blogspot.com", "two.blogspot.com", "one.substack.com", "two.substack.com"],
        [("Reuters", "news.google.com"), ("Le Monde", "news.google.com"), "news.google.com"],
        ["The Guardian", "Brampton Guardian"],
        ["127.0.0.1", "10.0.0.1", "St.Louis", "Port.Louis"],
        ["दिन", "दान", "★", "☆"],
    ],
)
def test_different_outlets_stay_apart(sources):
    assert len(set(identify(*sources))) == len(sources)


def test_a_users_table_joins_and_parts_outlets(tmp_path):
    (path := tmp_path / "outlets.csv").write_text(
        "Outlet,Aliases,Country,owner\n"
        'Wall Street Journal,"WSJ; wsj.com",US,News Corp\n'
        "Wall Street Journal,Dow Jones,,\n"
        "Sky News,news.sky.com,GB,\n"
        "Sky Sport,sport.sky.com,IT,\n"
    )
    table = read_outlets(path)
    assert table[0].groups == {"country": "US", "owner": "News Corp"}
    journal = ["wsj", "blogs.wsj.com", "Dow Jones", ("Markets", "www.wsj.com")]
    assert identify(*journal, "news.sky.com", "sport.sky.com", table=table) == [
        *["Wall Street Journal"] * 4,
        *("Sky News", "Sky Sport"),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("paper,country\nA,US\n", "no column `outlet`"),
        ("outlet,aliases\nA,x.com\nB,x.com\n", "cannot be both 'A' and 'B'"),
        ("outlet,aliases\n,x.com\n", "empty outlet"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, message):
    (tmp_path / "outlets.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        read_outlets(tmp_path / "outlets.csv")


def test_an_outlet_is_found_as_people_type_it():
    names = ["the Guardian", "Farmers Guardian", "BBC News", "BBC Sport", "Reuters", "ft.com"]
    outlets = Outlets.among(Article(source=name) for name in names)
    for typed, found in {
        "guardian": ["the Guardian"],
        "BBC": ["BBC News", "BBC Sport"],
        "reuters.com": ["Reuters"],
        "FT": ["ft.com"],
        "Reut": [],
    }.items():
        assert sorted(outlet.name for outlet in outlets.find(typed)) == found
