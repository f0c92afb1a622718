// Plays a clip with its overlays. Every frame is fetched once, so playing and scrubbing need no server.
const FRAME_MS = 70;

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

  constructor(viewer) {
    this.viewer = viewer;
    this.bar = viewer.root.querySelector(".player");
    this.part(".play").onclick = () => this.toggle();
    this.part(".scrub").oninput = ({ target }) => this.go(target.valueAsNumber);
    this.part(".use").onclick = () => viewer.send({ kind: "frame" });
  }

  part(name) {
    return this.bar.querySelector(name);
  }

  // A film that is put away for another tool keeps its frames.
  update(film) {
    this.film = film;
    this.bar.hidden = !film;
    if (!film) return this.pause();
    if (film.address !== this.address) {
      const onload = () => this.viewer.draw();
      this.images = film.frames.map(({ frame }) => Object.assign(new Image(), { src: `${film.address}?frame=${frame}`, onload }));
    }
    if (film.address !== this.address || film.chosen !== this.chosen) this.go(film.frames.findIndex(({ frame }) => frame === film.chosen));
    if (!(this.mode in film.modes)) [this.mode] = Object.keys(film.modes);
    Object.assign(this, { address: film.address, chosen: film.chosen });
  }

  // What is on screen, or nothing without a film.
  get current() {
    return this.film && { ...this.film.frames[this.at], image: this.images[this.at] };
  }

  go(at) {
    this.pause();
    this.at = Math.min(Math.max(at, 0), this.film.frames.length - 1);
    this.viewer.draw();
  }

  pause() {
    this.timer = clearInterval(this.timer);
  }

  toggle() {
    if (this.timer) this.pause();
    else this.timer = setInterval(() => this.advance(), FRAME_MS);
    this.viewer.draw();
  }

  advance() {
    if (!this.bar.isConnected) return this.pause();
    const next = (this.at + 1) % this.images.length;
    if (this.images[next].complete) this.at = next;
    this.viewer.draw();
  }

  show() {
    if (!this.film) return;
    const { frame, usable } = this.current;
    this.part(".play").textContent = this.timer ? "Pause" : "Play";
    Object.assign(this.part(".scrub"), { max: this.images.length - 1, value: this.at });
    this.part("output").textContent = `Frame ${frame + 1}`;
    this.part(".use").disabled = !usable || frame === this.chosen;
    const modes = this.part(".modes");
    if (!modes.children.length) modes.append(...Object.keys(this.film.modes).map((name) => this.modeButton(name)));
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
