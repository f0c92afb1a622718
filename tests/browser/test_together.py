"""A quick run reaches the browser in one lot, and a slow one as it goes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from echoslide.pages.server.together import Together

BEGIN, DELTA = ForwardMsg(new_session={}), ForwardMsg(delta={})
RUNNING, END = (ForwardMsg(session_status_changed={"script_is_running": on}) for on in (True, False))


def arrived_after_each(*steps):
    """A step is a message, or seconds to wait. All must arrive, in their order."""
    arrived, counts = [], []
    frames = [
        {"type": "websocket.send", "bytes": s.SerializeToString()} if isinstance(s, ForwardMsg) else s for s in steps
    ]

    async def streamlit(scope, receive, send):
        for frame in frames:
            await (send(frame) if isinstance(frame, dict) else asyncio.sleep(frame))
            counts.append(len(arrived))

    async def browser(frame):
        arrived.append(frame)

    with ThreadPoolExecutor(1) as thread:  # Playwright has a loop of its own on this one
        thread.submit(asyncio.run, Together(streamlit)({"type": "websocket"}, None, browser)).result()
    assert arrived == [frame for frame in frames if isinstance(frame, dict)]
    return counts


def test_a_quick_run_is_held_until_it_ends_and_nothing_else_is():
    assert arrived_after_each(DELTA, BEGIN, RUNNING, DELTA, END, DELTA) == [1, 1, 1, 1, 5, 6]


def test_a_slow_run_shows_as_it_goes():
    assert arrived_after_each(BEGIN, RUNNING, 0.3, DELTA, END) == [0, 0, 2, 3, 4]


def test_what_is_held_goes_out_before_the_connection_closes():
    assert arrived_after_each(BEGIN, DELTA, {"type": "websocket.close"}) == [0, 0, 3]
