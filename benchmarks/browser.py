"""Times a user's action from within the page."""

from collections.abc import Callable
from typing import Any

# Resolves on the first frame after the user's next release at which `state` has changed. That is a field of the
# viewer's data or, where it has none of that name, the first match of that pattern in the page's text.
WATCH = """(state) => {
  const root = [...document.querySelectorAll("*")].map((e) => e.shadowRoot?.querySelector(".viewer")).find(Boolean);
  const inViewer = root && state in root.viewer.data;
  const read = () => JSON.stringify(inViewer ? root.viewer.data[state] : document.body.textContent.match(state));
  const before = read();
  let start;
  for (const kind of ["pointerup", "keydown"])
    window.addEventListener(kind, () => (start = performance.now()), { once: true, capture: true });
  window.answered = new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`No change of ${state} in a minute.`)), 60000);
    const look = () => (start && read() !== before ? done(performance.now() - start) : requestAnimationFrame(look));
    look();
  });
}"""
_SHOWN = """async ({ viewer }, name) => {
  while (viewer.data.name !== name || !viewer.image.complete) await new Promise(requestAnimationFrame);
}"""
_PAN = """async ({ viewer }) => {
  const { width, height } = viewer.data, times = [];
  viewer.data.dots = Array.from({ length: 20000 }, (_, at) => Math.random() * (at % 2 ? height : width));
  for (let frame = 0; frame < 90; frame++) {
    viewer.camera.magnify(1.02);
    viewer.camera.pan([frame % 30 < 15 ? 6 : -6, 0]);
    viewer.draw();
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def answer_seconds(user: Any, state: str, act: Callable[[], object]) -> float:
    user.page.evaluate(WATCH, state)
    act()
    seconds = user.page.evaluate("window.answered") / 1000
    user.idle()
    return float(seconds)


def wait_for_picture(user: Any, name: str) -> None:
    user.viewer.wait_for()
    user.viewer.evaluate(_SHOWN, name)


def frame_times_ms(user: Any) -> list[float]:
    """While zooming and panning over 10,000 marks."""
    return list(user.viewer.evaluate(_PAN))


def drag_a_seed(user: Any, by: float) -> None:
    seed = user.data("handles")[0]
    user.page.mouse.move(*user.place((seed["x"], seed["y"])))
    user.page.mouse.down()
    user.page.mouse.move(*user.place((seed["x"] + by, seed["y"])), steps=3)
    user.page.mouse.up()
