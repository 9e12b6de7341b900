import asyncio

from samestory.web.turns import Turns


def test_requests_go_in_order_and_one_that_hangs_or_fails_holds_up_no_other():
    async def run():
        started, last = [], asyncio.Event()

        async def app(scope, receive, send):
            started.append(scope["path"])
            if scope["path"] == "hangs":
                await last.wait()
            elif scope["path"] == "fails":
                raise ValueError
            else:
                last.set()

        turns, paths = Turns(app), ["hangs", "fails", "last"]
        requests = (turns({"type": "http", "path": path}, None, None) for path in paths)
        await asyncio.wait_for(asyncio.gather(*requests, return_exceptions=True), 30)
        assert started == paths

    asyncio.run(run())
