// Mouse, pen and touch: a tap adds a point, a drag moves a point or pans, and two fingers zoom.
import { apart } from "./camera.js";

const HOLD_MS = 650;

export function listen(viewer) {
  const { camera } = viewer;
  const { canvas } = camera;
  const down = new Map();
  let press = null;

  const placeOf = (event) => {
    const frame = canvas.getBoundingClientRect();
    return [event.clientX - frame.left, event.clientY - frame.top];
  };
  const abandon = () => {
    clearTimeout(press?.timer);
    press = viewer.dragged = null;
    viewer.draw();
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.focus({ preventScroll: true });
    viewer.aiming = false;
    // A click on a moving picture would land on another frame than she meant, so it only stops it.
    if (viewer.player.timer) return viewer.player.toggle();
    const place = placeOf(event);
    if (camera.visit(place)) return viewer.draw();
    const touch = event.pointerType !== "mouse";
    const reach = touch ? 22 : 10;
    const index = viewer.handleAt(place, reach);
    if (event.button === 2) return index >= 0 && viewer.send({ kind: "delete", index });
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place);
    if (down.size > 1) return abandon();
    press = { place, index, reach, slack: touch ? 9 : 4, moved: event.button !== 0 };
    if (touch && index >= 0) {
      press.timer = setTimeout(() => {
        abandon();
        viewer.send({ kind: "delete", index });
      }, HOLD_MS);
    }
  });

  canvas.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    const before = down.get(event.pointerId);
    if (!before) return void (canvas.style.cursor = viewer.handleAt(place, 10) >= 0 ? "grab" : "");
    if (press && !press.moved && apart(place, press.place) <= press.slack) return;
    down.set(event.pointerId, place);
    const by = [place[0] - before[0], place[1] - before[1]];
    if (down.size === 2) {
      const other = [...down].find(([id]) => id !== event.pointerId)[1];
      camera.pan(by.map((value) => value / 2));
      camera.magnify(apart(place, other) / Math.max(apart(before, other), 1), place.map((v, i) => (v + other[i]) / 2));
    } else if (press?.index >= 0) {
      const [x, y] = camera.clamp(camera.toImage(place));
      viewer.dragged = { kind: "move", index: press.index, x, y };
    } else camera.pan(by);
    if (press) clearTimeout(Object.assign(press, { moved: true }).timer);
    viewer.draw();
  });

  canvas.addEventListener("pointerup", (event) => {
    down.delete(event.pointerId);
    if (viewer.dragged) viewer.send(viewer.dragged);
    else if (press && !press.moved) viewer.tap(press.place, event.shiftKey, press.reach);
    abandon();
  });

  canvas.addEventListener("pointercancel", (event) => {
    down.delete(event.pointerId);
    abandon();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A trackpad's pinch arrives as a wheel with the control key, in smaller steps.
    const step = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    camera.magnify(Math.exp(-event.deltaY * step), placeOf(event));
    viewer.draw();
  }, { passive: false });
}
