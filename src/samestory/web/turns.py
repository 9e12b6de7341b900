"""Lets requests take turns, in the order in which they came."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_OF_A_TURN = 0.1


class Turns:
    """Threads that all want the GIL hand it back and forth at each SQLite row, so a page takes
    many times as long among 32 as alone, and some starve. One at a time is faster for all.

    A request that takes longer than its turn, such as one that downloads, goes on beside the rest.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turn = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        await self._turn.acquire()
        has_turn = True

        def pass_on() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                timer.cancel()
                self._turn.release()

        async def answer(message: Message) -> None:
            pass_on()
            await send(message)

        timer = asyncio.get_running_loop().call_later(_SECONDS_OF_A_TURN, pass_on)
        try:
            await self._app(scope, receive, answer)
        finally:
            pass_on()
