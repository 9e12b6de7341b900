"""Trades the token for a cookie, since a browser cannot send it as a header, and takes it back."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from samestory.web.access import COOKIE, is_same_secret
from samestory.web.responses import page, see
from samestory.web.site import CurrentSite

_OWN_PAGE = re.compile(r"/(\w[\w/.]*)?(\?[!-~]*)?", re.ASCII)

router = APIRouter()


@router.get("/login")
def reopened() -> Response:
    """After a wrong token, this is the address that the browser shows."""
    return see("/")


@router.post("/login")
def login(
    request: Request,
    site: CurrentSite,
    token: Annotated[str, Form()] = "",
    then: Annotated[str, Form()] = "/",
) -> Response:
    secret = site.settings.token
    if secret and not is_same_secret(token.strip(), secret):
        return page(request, "login.html", 401, then=then, cause="That is not the token.")
    answer = see(then if _OWN_PAGE.fullmatch(then) else "/")
    if secret:
        secure = request.headers.get("Origin", "").startswith("https:")
        answer.set_cookie(COOKIE, request.state.sessions.begin(), httponly=True, secure=secure)
    return answer


@router.post("/logout")
def logout(request: Request) -> Response:
    request.state.sessions.end(request)
    answer = see("/")
    answer.delete_cookie(COOKIE)
    # Or the Back button would show pages from the cache.
    answer.headers["Clear-Site-Data"] = '"cache"'
    return answer
