"""Article text stays text, wherever it is written."""

import re
from datetime import UTC, datetime

import feedparser
import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from samestory.monitor import destinations
from samestory.monitor.atom import Entry, atom
from samestory.monitor.messages import Item, Message, href, one_line
from samestory.store.alerts.bulletins import Bulletin, Link

NOW = datetime(2025, 5, 12, tzinfo=UTC)
PIECES = [*"*_`[]()<>#&;!\\~|-+=.\"' \n\r\0a1", "<b>", "&amp;", "](http://x.example)", "1. ", "---"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map(lambda parts: "".join(parts) + "z")
HOSTILE = "<!channel> @everyone <b>*Deal*</b> [now](http://x.example)\r\nBcc: x@x.example"


def item(text, url="https://news.example/a"):
    story = Bulletin(1, 1, text, "en", text, url, [text], [Link(text, url)], NOW, NOW)
    return Item(story, [text], text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS)
def test_markdown_and_html_show_just_the_text(text):
    url = f"https://news.example/{text}"
    message = Message("Brief", "", [item(text, url)])
    markdown = MarkdownIt("commonmark").enable(["strikethrough", "table"])
    plain = Message("Brief", "", [item("z")])
    for render in (
        lambda m: m.html(),
        lambda m: markdown.render(m.markdown()),
        lambda m: markdown.render(m.chat()),
        lambda m: m.chat(as_html=True),
    ):
        tree, expected = (lxml.html.fromstring(render(each)) for each in (message, plain))
        assert [e.tag for e in tree.iter()] == [e.tag for e in expected.iter()]
        assert tree.text_content().count(one_line(text)) >= 4
        assert set(tree.xpath("//a/@href")) == {href(url)}


@settings(max_examples=50, derandomize=True, deadline=None)
@given(TEXTS)
def test_atom_is_well_formed_and_shows_just_the_text(text):
    site = "http://127.0.0.1/"
    feed = feedparser.parse(atom(text, site, site, [Entry(f"{site}1", NOW, item(text))]))
    assert not feed.bozo
    assert feed.entries[0].title_detail.type == "text/plain"
    assert one_line(text) in lxml.html.fromstring(feed.entries[0].content[0].value).text_content()


def test_a_headline_adds_no_mail_header(mail):
    mail.controller.start()
    destinations.send(mail.url, Message("Deals 優惠", "", [item(HOSTILE)]))
    [letter] = mail.received
    assert (letter["Subject"], letter["Bcc"]) == (f"Deals 優惠: {one_line(HOSTILE)}", None)
    assert "https://news.example/a" in letter.get_body(["plain"]).get_content().splitlines()
    assert "<b>" not in letter.get_body(["html"]).get_content()
    destinations.send(mail.url, Message("Deals", "", [item("=?utf-8?q?Hi=0D=0ABcc:_x?= there")]))
    assert "=0D=0A" in mail.received[1]["Subject"]


@pytest.mark.parametrize(
    ("url", "room", "markup"),
    [
        ("slack://T00000000/B00000000/hunter2hunter2hunter2hun", 35_000, r"<!|<http://x"),
        ("tgram://123456789:hunter2hunter2/12345", 4096, r"<!|<b>\*Deal"),
        ("discord://123456789012345678/hunter2hunter2hunter2", 2000, r"\[now\]"),
        ("mmost://127.0.0.1:{port}/hunter2", 4000, r"\[now\]"),
        ("workflows://teams.example:443/hunter2/hunter2", 28_000, r"\[now\]|<b>"),
    ],
)
def test_chat_messages_fit_and_call_nobody(url, room, markup, webhook, only_loopback):
    only_loopback.append(webhook.url)
    url = url.format(port=webhook.server_port)
    destinations.send(url, Message(HOSTILE, "", [item(HOSTILE)] * 300))
    [posted] = webhook.received
    [sent] = [text for text in texts_in(posted) if "more stories" in text]
    assert len(sent) <= room
    assert not re.search(f"@everyone|{markup}", sent)
    assert "hunter2" not in destinations.label_of(url)


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
