import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.cleaning.articles import clean
from samestory.errors import InputError
from samestory.sources.pages.extraction import SECTION_PAGE, extract_page
from samestory.sources.pages.rules import load_rules
from samestory.sources.web.options import MAX_PAGE_BYTES

NOTICE = (
    "We use cookies and similar tools to personalise the advertising that you see and to measure "
    "our audience. Choose Accept all to give your consent, or Reject all to go on without them. "
    "You can change your cookie preferences at any time on our privacy page, where you will also "
    "find the list of our partners."
)
NEWS = {
    "Harbour tolls to rise by a fifth next spring": "Boat owners will pay more from April on.",
    "School roof gives way under a night of snow": "Nobody was inside when the hall caved in.",
    "Lighthouse keeper retires after forty years": "Her lamp is to be run from the mainland.",
    "Salmon farm fined for a second mass escape": "Some 9,000 fish swam through a torn net.",
}


def linked(**fields):
    data = json.dumps({"@graph": [{"@type": "NewsArticle", **fields}]})
    return f'<script type="application/ld+json">{data}</script>'


def teasers(shape, site=""):
    return "".join(
        shape.format(link=f'<a href="{site}/{n}">{title}</a>', lead=f"{lead} More is to follow.")
        for n, (title, lead) in enumerate(NEWS.items())
    )


def test_the_metadata_is_read(page):
    head = linked(datePublished="2024-03-05T08:00:00Z", publisher={"name": "Isles Post"})
    head += '<meta name="description" content="It&amp;#39;s back.">'
    head += '<link rel="canonical" href="https://isles.test/ferry">'
    article = extract_page(page(head=head))
    assert (article.source, article.description) == ("Isles Post", "It's back.")
    assert article.published == datetime(2024, 3, 5, 8, tzinfo=UTC)
    assert article.url == "https://isles.test/ferry"


@pytest.mark.parametrize(
    ("head", "around"),
    [
        ('<meta property="og:title" content="{title} | Travel | Isles">', "{}"),
        (linked(headline="TITLE - Isles").replace("{", "{{").replace("}", "}}"), "{}"),
        ("", "<header><h1>The voice of all the northern islands since 1911</h1></header>{}"),
        ("<title>Isles</title>", "{}"),
    ],
)
def test_the_headline_is_found_among_logos_and_suffixes(page, head, around):
    head = head.format(title=page.title).replace("TITLE", page.title)
    assert extract_page(page(head=head, around=around)).title == page.title


@pytest.mark.parametrize("title", ["Ukraine | Talks resume in Geneva", "Amazon.com cuts jobs"])
def test_a_real_headline_stays_whole(page, title):
    assert extract_page(page(title)).title == title


@pytest.mark.parametrize(
    ("title", "encoding", "head", "content_type"),
    [
        ("Паром снова ходит на остров", "cp1251", '<meta charset="windows-1251">', None),
        ("Паром снова ходит на остров", "koi8-r", "", "text/html; charset=KOI8-R"),
        ("Fähre fährt „endlich“ wieder", "cp1252", '<meta charset="iso-8859-1">', None),
        ("Fähre fährt wieder", "cp1252", '<meta charset="latin1">', "text/html; charset=utf-8"),
        ("渡轮修复后恢复航行", "utf-8", '<meta charset="gb2312">', None),
        ("渡轮修复后恢复航行", "gbk", '<meta charset="gb2312">', "text/html; charset=nonsense"),
        ("フェリーが運航を再開", "iso-2022-jp", "", "text/html; charset=iso-2022-jp"),
        ("Prom znów pływa", "utf-16", "", None),
        ("Prom znów pływa", "utf-16", "", "text/html; charset=utf-16"),
    ],
)
def test_encodings(page, title, encoding, head, content_type):
    html = page(title, head=head, encoding=encoding)
    assert extract_page(html, None, content_type).title == title


@pytest.mark.parametrize("title", ["Prom znów pływa", "The ferry’s back", "渡轮恢复航行"])
@pytest.mark.parametrize("head", ["", '<meta charset="utf-8">'])
@pytest.mark.parametrize("content_type", [None, "text/html; charset=UTF-8"])
def test_a_stray_byte_spoils_only_itself(page, title, head, content_type):
    html = page(title, head=head) + b"\xc3 "
    assert extract_page(html, None, content_type).title == title


@pytest.mark.parametrize("frame", ["<article>{}</article>", "<table><tr><td>{}</td></tr></table>"])
def test_a_long_article_is_whole_in_a_new_or_an_old_layout(page, frame):
    lines = [f"Day {day}. {page.body}" for day in range(6)]
    story = frame.format("".join(f"<p>{line}</p>" for line in lines))
    html = f"<html><title>{page.title}</title><body><nav>Home</nav>{story}</body></html>"
    assert extract_page(html.encode()).text.strip("| ").split() == " ".join(lines).split()


def test_a_date_wrapped_in_a_tag(page):
    html = page(head='<meta name="date" content="<date>2024-03-05 15:21</date>">')
    assert extract_page(html).published.isoformat() == "2024-03-05T15:21:00+00:00"


@pytest.mark.parametrize(
    ("head", "around"),
    [
        ("", "{}<footer>© 2019 Isles Post. Updated 1 March 2019.</footer>"),
        ("", '<div class="date">Today is 5 March 2024</div>{}'),
        ("", '{}<aside><time datetime="2024-03-05">An older story</time></aside>'),
        ('<meta name="date" content="2019">', "{}"),
        ('<meta name="date" content="03/04/2019">', "{}"),
        (linked(datePublished="1970-01-01T01:00:00+01:00"), "{}"),
    ],
)
def test_no_date_is_invented(page, head, around):
    html = page(head=head, around=around)
    assert extract_page(html, "https://a.test/2019/03/ferry").published is None


@pytest.mark.parametrize(
    ("byline", "url"),
    [
        ('<time datetime="2024-03-05">Tuesday</time>', None),
        ('<span class="post-date">Von Ida Berg, 5. März 2024</span>', None),
        ('<span class="time">2024年3月5日</span>', None),
        ("", "https://a.test/2024/03/05/ferry"),
        ("<p>Tuesday, 5 March 2024, 09:20</p>", None),
        ("5 mars 2024<br>", None),
        ("<p>By Ida Berg and Jon Dahl on March 5, 2024</p>", None),
        ("<div>Ida Berg | Publicado el 5 de marzo de 2024 | Islas</div>", None),
        ("<h2>Islanders cheer</h2><p><i>Стр. 1 · 5 марта 2024 г.</i></p>", None),
        ("<div>2024年3月5日 09:20 来源：岛报</div>", None),
        ("<small>05.03.2024, 09:20 Uhr</small>", None),
    ],
)
def test_a_date_under_the_headline_or_in_the_url_is_read(page, byline, url):
    article = extract_page(page().replace(b"</h1>", f"</h1>{byline}".encode()), url)
    assert (article.published, article.date_only) == (datetime(2024, 3, 5, tzinfo=UTC), True)


def test_a_time_under_the_headline_is_read_with_its_zone(page):
    html = page().replace(b"</h1>", b"</h1><div>Tue, 05 Mar 2024 09:20:05 +0100</div>")
    article = extract_page(html.replace(b"h1>", b"h2>"))
    assert (article.published.isoformat(), article.date_only) == (
        "2024-03-05T09:20:05+01:00",
        False,
    )


@pytest.mark.parametrize(
    "line",
    [
        "<p>The island goes to the polls on 5 March 2024</p>",
        "<p>On 5 March 2024, the rudder jammed in the harbour mouth.</p>",
        "<h2>Since 5 March 2024</h2>",
        "<figure><figcaption>The ferry, 5 March 2024</figcaption></figure>",
        "<p>{body}</p><p>{body}</p><p>5 March 2024</p>",
    ],
)
def test_a_date_that_the_article_speaks_of_is_not_its_own(page, line):
    line = line.format(body=page.body)
    assert extract_page(page().replace(b"</h1>", f"</h1>{line}".encode())).published is None


@pytest.mark.parametrize("around", ["<aside>{}</aside>", '<div class="sidebar">{}</div>', "{}"])
def test_the_article_behind_a_cookie_notice_is_found(page, around):
    html = page(around=f"<main><article><p>{NOTICE}</p></article></main>{around}")
    article = clean(extract_page(html))
    assert page.body in article.text and "cookies" not in article.text


def test_a_cookie_wall_alone_is_no_article(page):
    assert clean(extract_page(page("Your privacy", NOTICE))).problem


@pytest.mark.parametrize(
    "shape",
    [
        "<article><h2>{link}</h2><p>{lead}</p></article>",
        "<h3>{link}</h3><p>{lead}</p>",
        '<div class="card"><div>{link}</div><div>{lead}</div></div>',
        "<p>{link} {lead}</p>",
    ],
)
def test_teasers_make_a_section_page_but_not_under_an_article(page, shape):
    section = f"<html><body><main><h1>Lokales</h1>{teasers(shape)}</main></body></html>"
    assert extract_page(section.encode()).problem == SECTION_PAGE
    assert extract_page(page(around=f"<main>{{}}{teasers(shape)}</main>")).problem is None


@pytest.mark.parametrize(
    ("label", "shape"),
    [
        ("<h3>Mehr zum Thema</h3>", "<div><p>{link}</p><p>{lead}</p></div>"),
        ("", "<div><p>{link}</p><p>{lead}</p></div>"),
        ("<p><b>À lire aussi</b></p>", "<h4>{link}</h4><p>{lead}</p>"),
        ("<h3>More</h3>", "<p>{link}<br>{lead}</p>"),
        ("<h3>More</h3>", "<ul><li>{link}: {lead}</li></ul>"),
    ],
)
def test_teasers_at_the_end_of_the_body_are_left_out(page, label, shape):
    html = page(body=f"{page.body}</p><p>Fares stay as they were.</p>{label}{teasers(shape)}<p>")
    assert extract_page(html).text.endswith(f"{page.body}\nFares stay as they were.")


def test_paragraphs_between_links_to_other_stories_stay(page):
    text = extract_page(
        page(body=f"{page.body}</p>{teasers('<p>{link}</p><p>{lead}</p>')}<p>")
    ).text
    assert all(lead in text for lead in NEWS.values())


def test_a_last_section_that_starts_with_a_link_stays(page):
    last = '<a href="/r">A report that the harbour board published in May</a> had warned of rust.'
    html = page(body=f"{page.body}</p><h2>Background</h2><p>{last}")
    assert extract_page(html).text.endswith("had warned of rust.")


def test_a_line_that_only_links_another_story_is_left_out(page):
    plug = '<p>» <a href="/tolls">Harbour tolls to rise by a fifth next spring</a></p>'
    text = extract_page(page(body=f"{page.body}</p>{plug}<p>Fares stay as they were.")).text
    assert "tolls" not in text and text.endswith("Fares stay as they were.")


def test_a_round_up_of_other_sites_is_an_article(page):
    items = teasers("<p>{link} {lead}</p>", "https://other.test")
    assert extract_page(page("Four things to know", items), "https://a.test/x").problem is None


def test_a_site_rule_wins_where_it_matches(page, tmp_path):
    (path := tmp_path / "rules.toml").write_text(
        '["a.test"]\ntitle = ".real"\nbody = ".part, .part p"\ndate = "#when"'
    )
    rules = load_rules(path)
    around = """{}<b class="real">Ruled</b><div class="part"><p>One.</p>Two.<script>x</script></div>
        <i id="when">25.03.2024</i>"""
    article = extract_page(page(around=around), "https://m.a.test/x", None, rules)
    assert (article.title, article.text, article.published.day) == ("Ruled", "One.\nTwo.", 25)
    assert extract_page(page(around=around), "https://nota.test/x", None, rules).title == page.title
    assert page.body in extract_page(page(), "https://a.test/x", None, rules).text


@pytest.mark.parametrize(
    "toml", ["[", '["a.test"]\nbdy = "p"', '["a.test"]\nbody = "p >"', '[a.test]\nbody = "p"']
)
def test_bad_rules_get_a_sentence(tmp_path, toml):
    (path := tmp_path / "rules.toml").write_text(toml)
    with pytest.raises(InputError, match=r"rules\.toml"):
        load_rules(path)


def test_pages_past_the_limits_are_refused():
    assert "20 MB" in extract_page(b" " * (MAX_PAGE_BYTES + 1)).problem
    assert "elements" in extract_page(b"<html><body>" + b"<br>" * 100_001).problem
    assert "nested" in extract_page(b"<html><body>" + b"<div>" * 10_000 + b"Text").problem
    assert "elements" in extract_page(b"<html>" + b"<div>" * 300 + b"<br>" * 200_000).problem
    assert "elements" in extract_page(b"<html>" + b"<div>" * 300 + b"</b>" * 100_001).problem


@pytest.mark.parametrize(
    "form", ["<div>{}", "<div><p>{}</p>", "<font size=2>{}<br>", "<div class=x><span><p>{}</p>"]
)
def test_unclosed_tags_lose_no_text(form):
    lines = [f"On day {day} the ferry sailed late, said Berg & Sons." for day in range(600)]
    html = f"<html><title>Ferry log</title><body>{''.join(map(form.format, lines))}"
    assert extract_page(html.encode()).text.split() == " ".join(lines).split()


@pytest.mark.parametrize(
    "before",
    [
        "<div>" * 3000,
        "<div><html><body>Menu</body></html></div>",
        "<img src='data:,{huge}'>",
        "<script>{huge}</script>",
    ],
    ids=["nesting", "included page", "huge image", "huge script"],
)
def test_an_article_is_found_behind_what_stops_lxml(page, before):
    head = linked(headline="Ferry <Sula> & crew resume their sailings")
    html = page(head=head, around=before.format(huge="x" * 11_000_000) + "{}")
    article = extract_page(html)
    assert article.title == "Ferry <Sula> & crew resume their sailings"
    assert article.text.endswith(page.body)


PIECES = [
    *(f"<{tag}>" for tag in ["html", "/head", "title", "h1", "/h1", "p", "aside", "table", "time"]),
    *["<a href='//['>", "<!--", "\0", "&#0;", "&#xd800;", "<meta name=date content=99999999999>"],
    *[linked(headline=["x"], publisher=1), linked(headline="\ud800"), NOTICE, teasers("{link}")],
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=12), max_size=14))
def test_any_bytes_give_an_article_or_a_problem(pieces):
    article = clean(extract_page(b"".join(pieces), "https://a.test/"))
    assert article.problem or f"{article.title}{article.text}".encode()


def test_an_empty_page_is_an_article_only_under_a_headline(page):
    shell = "<html><head><title>{}</title></head><body><div id=root></div></body></html>"
    assert extract_page(shell.format("Vale Voice").encode()).problem == "the page holds no text"
    assert extract_page(shell.format(page.title).encode()).problem is None
