// Plays a clip with its overlays. Every frame is fetched once, so playing and scrubbing need no server.
const FRAME_MS = 70;
const REST_MS = 150;

export const MARKUP = `
  <div class="player bar" hidden>
    <button class="play" title="Play or pause (Space)"></button>
    <input class="scrub" type="range" min="0" step="1" aria-label="Frame">
    <output></output>
    <button class="use" title="Make this the section that is measured and reported">Use this frame</button>
    <span class="modes" role="radiogroup" aria-label="What a click on a follicle does"></span>
  </div>`;

export class Player {
  at = 0; // a place among the frames
  images = [];
  roaming = false; // she is moving through a film that takes the frame where she rests

  constructor(viewer) {
    this.viewer = viewer;
    this.bar = viewer.root.querySelector(".player");
    this.part(".play").onclick = () => this.toggle();
    const scrub = this.part(".scrub");
    scrub.oninput = () => this.roam(scrub.valueAsNumber);
    scrub.onchange = scrub.onpointerup = () => this.rest();
    this.part(".use").onclick = () => viewer.send({ kind: "frame" });
  }

  part(name) {
    return this.bar.querySelector(name);
  }

  update(film) {
    this.film = film;
    this.bar.hidden = !film;
    if (!film) return this.pause();
    const other = film.address !== this.address;
    if (other) {
      const own = { fetchPriority: "low", onload: () => this.viewer.draw() };
      this.images = film.fetched.map((frame) => Object.assign(new Image(), own, { src: `${film.address}?frame=${frame}` }));
      this.roaming = false;
    }
    const awaited = this.roaming || this.viewer.unseen.some(({ kind }) => kind === "frame");
    if (other || (film.takesResting ? !awaited : film.chosen !== this.chosen)) {
      this.go(film.frames.findIndex(({ frame }) => frame === film.chosen));
    }
    if (!(this.mode in film.modes)) [this.mode] = Object.keys(film.modes);
    Object.assign(this, { address: film.address, chosen: film.chosen });
  }

  // What is on screen, or nothing without a film.
  get current() {
    return this.film && { ...this.film.frames[this.at], image: this.imageAt(this.at) };
  }

  // Of a long clip only some frames are fetched, and each stands in for those after it.
  imageAt(at) {
    return this.images[Math.max(this.film.fetched.findLastIndex((frame) => frame <= this.film.frames[at].frame), 0)];
  }

  go(at) {
    this.pause();
    this.at = Math.min(Math.max(at, 0), this.film.frames.length - 1);
    this.viewer.draw();
  }

  roam(at) {
    this.resting = clearTimeout(this.resting);
    this.roaming = this.film.takesResting;
    this.go(at);
  }

  step(by) {
    this.roam(this.at + by);
    this.rest();
  }

  // After a moment, so that a key that is held down chooses only its last frame.
  rest() {
    if (!this.roaming) return;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      if (this.roaming && this.film) this.viewer.send({ kind: "frame" });
      Object.assign(this, { roaming: false, resting: undefined });
      this.viewer.draw();
    }, REST_MS);
  }

  pause() {
    this.timer = clearInterval(this.timer);
  }

  toggle() {
    const playing = this.timer;
    this.roam(this.at);
    if (playing) this.rest();
    else this.timer = setInterval(() => this.advance(), FRAME_MS);
  }

  advance() {
    if (!this.bar.isConnected) return this.pause();
    const next = (this.at + 1) % this.film.frames.length;
    if (this.imageAt(next).complete) this.at = next;
    this.viewer.draw();
  }

  show() {
    if (!this.film) return;
    const { frame, usable } = this.current;
    this.part(".play").textContent = this.timer ? "Pause" : "Play";
    Object.assign(this.part(".scrub"), { max: this.film.frames.length - 1, value: this.at });
    this.part("output").textContent = `Frame ${frame + 1}`;
    Object.assign(this.part(".use"), { disabled: !usable || frame === this.chosen, hidden: this.film.takesResting });
    const [modes, names] = [this.part(".modes"), Object.keys(this.film.modes)];
    if (modes.children.length !== names.length) modes.replaceChildren(...names.map((name) => this.modeButton(name)));
    for (const button of modes.children) button.setAttribute("aria-checked", button.textContent === this.mode);
  }

  modeButton(name) {
    const onclick = () => {
      this.mode = name;
      this.viewer.send({ kind: "tool", tool: this.viewer.tool }); // which lets go of any follicle that was picked
    };
    return Object.assign(document.createElement("button"), { textContent: name, role: "radio", onclick });
  }
}
