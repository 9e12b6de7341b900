"""Sends one message to one destination, through Apprise. Its URL is a secret."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from samestory.errors import InputError, SamestoryError
from samestory.extras import require_extra
from samestory.monitor.messages import Message

if TYPE_CHECKING:
    from apprise.plugins.base import NotifyBase

_WEBHOOK, _MAIL = "NotifyJSON", "NotifyEmail"
_TEAMS, _TELEGRAM, _MATTERMOST = "NotifyWorkflows", "NotifyTelegram", "NotifyMattermost"
# Apprise allows Teams 1,000 characters, and Teams takes 28 kB.
_TEAMS_CHARACTERS = 8000


class DeliveryError(SamestoryError):
    """The message is the cause, as a clause. It never holds the destination's URL."""


def label_of(url: str) -> str:
    """What may be shown of a destination. For most services, even the host is a token."""
    service = _service(url)
    name = {_WEBHOOK: "Webhook", _MAIL: "Mail"}.get(type(service).__name__)
    return f"{name} via {service.host}" if name else str(service.service_name)


def send(url: str, message: Message) -> None:
    service: Any = _service(url)
    from apprise import Apprise, NotifyFormat

    kind, offered, title = type(service).__name__, service.notify_format, ""
    room = _TEAMS_CHARACTERS if kind == _TEAMS else service.body_maxlen
    if kind == _MAIL:
        form, title, body = NotifyFormat.HTML, message.subject, message.html(for_mail=True)
    elif kind == _WEBHOOK:
        form, title, body = NotifyFormat.TEXT, message.subject, message.text()
        service.payload_extras.update(message.data)
    elif kind == _TELEGRAM:
        # Its Markdown has no way to escape a bracket within a link.
        form, body = NotifyFormat.HTML, _fitted(message, partial(Message.chat, as_html=True), room)
    elif kind == _MATTERMOST:
        # Apprise takes it for plain text, and it renders Markdown.
        form, body = NotifyFormat.TEXT, _fitted(message, Message.chat, room)
    elif NotifyFormat.MARKDOWN in (offered if isinstance(offered, tuple) else [offered]):
        form, body = NotifyFormat.MARKDOWN, _fitted(message, Message.chat, room)
    else:
        form, body = NotifyFormat.TEXT, _fitted(message, partial(Message.text, muted=True), room)
    # Apprise's own words may name the URL, so only a status code is taken from them.
    result = Apprise(service).notify(body, title, body_format=form, log_level=logging.WARNING)
    with result:
        if not result:
            status = re.search(r"error=(\d{3})\b", " ".join(map(str, result.logs())))
            cause = f"it answered HTTP {status[1]}" if status else None
            raise DeliveryError(cause or "it could not be reached, or refused the message")


def _fitted(message: Message, write: Callable[[Message], str], room: int) -> str:
    """With as many stories as fit. A service's own escapes take some of the room."""
    bodies = (write(replace(message, most=most)) for most in range(message.most, 1, -1))
    return next((b for b in bodies if len(b) <= 0.8 * room), write(replace(message, most=1)))


def _service(url: str) -> "NotifyBase":
    require_extra("notify", "Sending alerts and briefs")
    from apprise import Apprise

    # Its log would show parts of the URL.
    logging.getLogger("apprise").propagate = False
    url = url.strip()
    with suppress(ValueError):
        if service := Apprise.instantiate(url) or _webhook(url):
            return service
    raise InputError(
        "That is no destination that Apprise knows. Give a webhook's https:// URL, or one such as "
        "mailtos://USER:PASSWORD@example.org?to=ADDRESS or tgram://BOT_TOKEN/CHAT_ID."
    )


def _webhook(url: str) -> "NotifyBase | None":
    """Any web address that is no known service's gets JSON, at just that address."""
    from apprise import Apprise

    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return None
    bare = parts._replace(scheme=parts.scheme.replace("http", "json"), query="", fragment="")
    if service := Apprise.instantiate(bare.geturl()):
        service.fullpath = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return service
