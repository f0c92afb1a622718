// The viewer's state and controls, and its exchange with Python.
import { apart, Camera } from "./camera.js";
import { showGallery } from "./gallery.js";
import { listen } from "./gestures.js";
import { paint } from "./paint.js";
import { MARKUP as PLAYER, Player } from "./player.js";
import { Tiles } from "./tiles.js";
import { MARKUP as TOOLBAR, showToolbar } from "./toolbar.js";

const SETTLE_MS = 140;
const FOOTER_PX = 28;
const LEAST_HEIGHT_PX = 380;
const STAGE = `
  <canvas class="stage" tabindex="0" aria-label="The scan. Arrow keys pan, plus and minus zoom, and Enter clicks the middle."></canvas>
  <div class="gallery"></div>${PLAYER}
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
    root.innerHTML = TOOLBAR + STAGE;
    this.camera = new Camera(root.querySelector(".stage"));
    this.player = new Player(this);
    listen(this);
    for (const button of root.querySelectorAll("[data-key]")) button.onclick = () => this.press(button.dataset.key);
    for (const slider of root.querySelectorAll("details input")) {
      slider.oninput = () => {
        this[slider.name] = 2.5 ** slider.valueAsNumber;
        this.draw();
      };
    }
    const onKey = (event) => (root.isConnected ? this.onKey(event) : window.removeEventListener("keydown", onKey, true));
    window.addEventListener("keydown", onKey, true);
    const sizes = new ResizeObserver(() => (root.isConnected ? this.draw() : sizes.disconnect()));
    for (const element of [this.camera.canvas, document.body, document.querySelector(".stMainBlockContainer")]) sizes.observe(element);
  }

  // Undo, redo and the review keys work wherever the focus is, unless that takes typing. The rest need it in the viewer.
  onKey(event) {
    const path = event.composedPath();
    const [target] = path;
    const key = event.key?.toLowerCase();
    const outside = this.data.gallery && !path.includes(this.root);
    const scrubbing = target.matches?.(".scrub") && !/^(arrow|home|end|page)/.test(key);
    const atRest = scrubbing || (outside && target.matches?.("[type=range], [role=combobox][aria-expanded=false]"));
    const typing = (target.matches?.("input:not([type=checkbox]), textarea, select") && !atRest) || target.closest?.("[role=dialog], [role=menu]");
    const modified = (event.ctrlKey || event.metaKey || event.altKey) && key !== "z" && key !== "y";
    const ours = path.includes(this.root) || ["z", "y", ...(this.data.gallery?.keys ?? [])].includes(key);
    if (ours && !typing && !modified && this.press(key, { shift: event.shiftKey, target })) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  // The picture takes the height that the window has left, and the panels beside it keep to the same.
  fitWindow() {
    const top = this.root.getBoundingClientRect().top + document.querySelector(".stMain").scrollTop;
    const room = Math.max(Math.floor(window.innerHeight - top - FOOTER_PX), LEAST_HEIGHT_PX);
    document.documentElement.style.setProperty("--bench-height", `${room}px`);
    this.root.style.height = `${Math.min(room, this.root.clientWidth + 160)}px`;
  }

  // Python's choice, or one that it has not answered yet.
  get tool() {
    return this.unseen.findLast((event) => event.kind === "tool")?.tool ?? this.data.tool;
  }

  update(data, tell) {
    const before = this.data;
    Object.assign(this, { data, tell });
    this.lastId = Math.max(this.lastId, data.seen);
    this.unseen = this.unseen.filter((event) => event.id > data.seen);
    const { tall } = data;
    if (data.width !== before?.width || data.height !== before?.height || data.name !== before?.name) {
      this.camera.show(data.width, data.height, tall);
    }
    this.camera.tall = tall;
    for (const layer of ["image", "wash"]) {
      if (data[layer] === before?.[layer]) continue;
      this[layer] = data[layer] && Object.assign(new Image(), { src: data[layer], onload: () => this.refresh() });
    }
    this.player.update(data.film, data.seen !== before?.seen);
    if (data.settling.length && String(data.settling) !== String(before?.settling)) this.settleFrom = performance.now();
    const leftGrid = before?.gallery?.grid && data.gallery && !data.gallery.grid;
    if (leftGrid || data.gallery?.jumps > before?.gallery?.jumps) this.jumpTo(data.gallery);
    if (data.on !== before?.on) this.selected = -1;
    // For the review keys, unless something is being typed.
    const typed = document.activeElement?.matches("input, textarea") && document.activeElement.closest(".st-key-strip");
    if (data.gallery && !before?.gallery && !typed) this.camera.canvas.focus({ preventScroll: true });
    this.refresh();
  }

  jumpTo({ items, current }) {
    if (!items[current]) return;
    const { x, y, side } = items[current];
    this.camera.centre = [x, y];
    this.camera.magnify(Math.max(1, 130 / side / this.camera.scale[0]));
  }

  refresh() {
    this.root.classList.toggle("grid", Boolean(this.data.gallery?.grid));
    showGallery(this.root.querySelector(".gallery"), this.data.gallery, ({ picture, x, y }, key) => {
      this.send({ kind: "pick", picture, x, y, key });
    });
    this.draw();
  }

  // Python's points, with the edits that it has not answered yet.
  get handles() {
    return this.handlesAfter([...this.unseen, this.dragged ?? {}]);
  }

  handlesAfter(events) {
    const onOtherFrame = this.data.film && this.player.current.frame !== this.data.film.handlesOn;
    if (!this.data.handles || this.tool !== this.data.tool || onOtherFrame) return [];
    const handles = [...this.data.handles];
    for (const { kind, index, x, y } of events) {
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
    const held = ["move", "delete"].includes(event.kind) && this.handlesAfter(this.unseen)[event.index];
    const handle = held ? [held.x, held.y] : [];
    const mode = this.tool === this.data.tool ? this.player.mode : "";
    const film = this.data.film && { frame: this.player.current.frame, mode };
    this.unseen.push({ on: this.data.on, tool: this.tool, handle, ...film, ...event, id: ++this.lastId });
    this.tell("queue", [...this.unseen]);
    this.draw();
  }

  // Returns whether the key means anything here.
  press(key, { shift = false, target } = {}) {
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
      z: () => this.send({ kind: shift ? "redo" : "undo" }),
      y: () => this.send({ kind: "redo" }),
      delete: remove,
      backspace: remove,
      arrowleft: pan(1, 0),
      arrowright: pan(-1, 0),
      arrowup: pan(0, 1),
      arrowdown: pan(0, -1),
    };
    if (target === camera.canvas) actions.enter = () => (this.aiming ? this.tap(camera.middle, shift) : (this.aiming = true));
    if (this.data.film) {
      const { player } = this;
      Object.assign(actions, { ",": () => player.go(player.at - 1), ".": () => player.go(player.at + 1) });
      if (!target?.matches("button, summary")) actions[" "] = () => player.toggle();
    }
    for (const own of this.data.gallery?.keys ?? []) actions[own] = () => this.send({ kind: "key", key: own });
    actions[key]?.();
    this.draw();
    return key in actions;
  }

  draw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.camera.canvas.clientWidth) return;
      showToolbar(this);
      this.player.showBar();
      this.fitWindow();
      const { settling } = this.data;
      const { current: playing, away } = this.player;
      const shapes = [...(playing?.shapes ?? []), ...(away && !this.data.film.swept ? [] : this.data.shapes)];
      const stage = !away && settling[Math.floor(((performance.now() - this.settleFrom) / SETTLE_MS) * settling.length)];
      if (stage) {
        shapes[0] = { ...shapes[0], points: stage };
        this.draw();
      }
      const { overlay, brightness, contrast, selected, tiles, aiming } = this;
      // The chosen frame is shown at full quality, and only it has a wash.
      const { image, wash } = away ? { image: this.player.image(playing.frame) } : this;
      paint(this.camera, { ...this.data, shrink: image === this.image ? this.data.shrink : 1, overlay, brightness, contrast, selected, image, wash, tiles, aiming, shapes, handles: this.handles });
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
