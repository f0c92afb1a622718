// The viewer's state and controls, and its exchange with Python.
import { apart, Camera } from "./camera.js";
import { showGallery } from "./gallery.js";
import { listen } from "./gestures.js";
import { paint } from "./paint.js";
import { Tiles } from "./tiles.js";

const SETTLE_MS = 140;
const MARKUP = `
  <div class="bar">
    <button data-key="f" title="Fit (F)">Fit</button>
    <button data-key="+" title="Zoom in (+)" aria-label="Zoom in">+</button>
    <button data-key="-" title="Zoom out (-)" aria-label="Zoom out">−</button>
    <button data-key="o" title="Overlay on and off (O)">Overlay</button>
    <button data-key="z" title="Undo (Z)">Undo</button>
    <button data-key="delete" title="Delete the selected point (Delete)">Delete point</button>
    <label>Brightness <input name="brightness" type="range" min="-1" max="1" step="0.05" value="0"></label>
    <label>Contrast <input name="contrast" type="range" min="-1" max="1" step="0.05" value="0"></label>
  </div>
  <canvas class="stage" tabindex="0" aria-label="The scan. Arrow keys pan, plus and minus zoom, and Enter clicks the middle."></canvas>
  <div class="gallery"></div>
  <p class="hint"></p>`;

class Viewer {
  overlay = true;
  brightness = 1;
  contrast = 1;
  selected = -1;
  dragged = null;
  aiming = false; // a sight in the middle stands in for the pointer
  unseen = [];
  lastId = 0;
  tiles = new Tiles(() => this.draw());

  constructor(root) {
    this.root = root;
    root.innerHTML = MARKUP;
    this.camera = new Camera(root.querySelector(".stage"));
    listen(this);
    for (const button of root.querySelectorAll("[data-key]")) button.onclick = () => this.press(button.dataset.key);
    for (const slider of root.querySelectorAll("input")) {
      slider.oninput = () => {
        this[slider.name] = 2.5 ** slider.valueAsNumber;
        this.draw();
      };
    }
    root.addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      const ours = event.target.type !== "range" && (key === "z" || !(event.ctrlKey || event.metaKey || event.altKey));
      if (ours && this.press(key, event)) {
        event.preventDefault();
        event.stopPropagation();
      }
    });
    new ResizeObserver(() => this.draw()).observe(this.camera.canvas);
  }

  update(data, tell) {
    const before = this.data;
    Object.assign(this, { data, tell });
    this.lastId = Math.max(this.lastId, data.seen);
    this.unseen = this.unseen.filter((event) => event.id > data.seen);
    const tall = data.mmPerPx ? data.mmPerPx[1] / data.mmPerPx[0] : 1;
    if (data.width !== before?.width || data.height !== before?.height || data.name !== before?.name) {
      this.camera.show(data.width, data.height, tall);
    }
    this.camera.tall = tall;
    for (const layer of ["image", "wash"]) {
      if (data[layer] === before?.[layer]) continue;
      this[layer] = data[layer] && Object.assign(new Image(), { src: data[layer], onload: () => this.refresh() });
    }
    if (data.settling.length && String(data.settling) !== String(before?.settling)) this.settleFrom = performance.now();
    if (data.gallery?.jumps > before?.gallery?.jumps) this.jumpTo(data.gallery);
    if (data.gallery && !before?.gallery) this.camera.canvas.focus({ preventScroll: true }); // for the review keys
    this.refresh();
  }

  jumpTo({ items, current, side }) {
    if (!items[current]) return;
    this.camera.centre = [items[current].x, items[current].y];
    this.camera.magnify(Math.max(1, 130 / side / this.camera.scale[0]));
  }

  refresh() {
    this.root.querySelector(".hint").textContent = this.data.hint;
    showGallery(this.root.querySelector(".gallery"), this.data.image, this.data.gallery, (index) => {
      this.send({ kind: "pick", index });
    });
    this.draw();
  }

  // Python's points, with the edits that it has not answered yet.
  get handles() {
    if (!this.data.handles) return [];
    const handles = [...this.data.handles];
    for (const { kind, index, x, y } of [...this.unseen, this.dragged ?? {}]) {
      if (kind === "add") handles.push({ x, y });
      if (kind === "move") handles[index] = { x, y, pinned: true };
      if (kind === "delete") handles.splice(index, 1);
    }
    return handles;
  }

  handleAt(place, reach) {
    const { toScreen } = this.camera;
    const distances = this.handles.map(({ x, y }) => apart(toScreen([x, y]), place));
    const nearest = Math.min(...distances);
    return this.overlay && nearest <= reach ? distances.indexOf(nearest) : -1;
  }

  // Selects the point there, or asks for a new one.
  tap(place, shift, reach = 10) {
    const point = this.camera.toImage(place);
    const [x, y] = this.camera.clamp(point);
    this.selected = this.handleAt(place, reach);
    if (this.selected < 0 && this.camera.holds(point)) this.send({ kind: "add", x, y, shift });
  }

  send(event) {
    if (event.kind !== "move") this.selected = -1;
    this.overlay ||= event.kind === "add";
    this.unseen.push({ ...event, id: ++this.lastId });
    this.tell("queue", [...this.unseen]);
    this.draw();
  }

  // Returns whether the key means anything here.
  press(key, { shiftKey: shift = false, target } = {}) {
    const { camera } = this;
    const pan = (across, down) => () => {
      camera.pan([across, down].map((way) => way * (shift ? 3 : 24)));
      this.aiming = true;
    };
    const remove = () => this.selected >= 0 && this.send({ kind: "delete", index: this.selected });
    const actions = {
      f: () => {
        camera.fit();
        this.aiming = false;
      },
      "+": () => camera.magnify(1.4),
      "=": () => camera.magnify(1.4),
      "-": () => camera.magnify(1 / 1.4),
      o: () => (this.overlay = !this.overlay),
      z: () => this.send({ kind: "undo" }),
      delete: remove,
      backspace: remove,
      arrowleft: pan(1, 0),
      arrowright: pan(-1, 0),
      arrowup: pan(0, 1),
      arrowdown: pan(0, -1),
    };
    if (target === camera.canvas) actions.enter = () => (this.aiming ? this.tap(camera.middle, shift) : (this.aiming = true));
    for (const own of this.data.gallery?.keys ?? []) actions[own] = () => this.send({ kind: "key", key: own });
    actions[key]?.();
    this.draw();
    return key in actions;
  }

  draw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.camera.canvas.clientWidth) return;
      const { settling, canUndo, handles } = this.data;
      const shapes = [...this.data.shapes];
      const stage = settling[Math.floor(((performance.now() - this.settleFrom) / SETTLE_MS) * settling.length)];
      if (stage) {
        shapes[0] = { ...shapes[0], points: stage };
        this.draw();
      }
      const { overlay, brightness, contrast, selected, image, wash, tiles, aiming } = this;
      paint(this.camera, { ...this.data, overlay, brightness, contrast, selected, image, wash, tiles, aiming, shapes, handles: this.handles });
      const button = (key) => this.root.querySelector(`[data-key="${key}"]`);
      button("o").setAttribute("aria-pressed", overlay);
      button("z").disabled = !canUndo;
      Object.assign(button("delete"), { disabled: selected < 0, hidden: !handles });
      this.root.setAttribute("aria-busy", Boolean(this.unseen.length || stage || !image.complete || tiles.loading));
    });
  }
}

export function render({ parentElement, data, setStateValue }) {
  let root = parentElement.querySelector(".viewer");
  if (!root) {
    root = parentElement.appendChild(Object.assign(document.createElement("div"), { className: "viewer" }));
    root.viewer = new Viewer(root);
  }
  root.viewer.update(data, setStateValue);
}
