// Plays a clip with its overlays. Every frame is fetched once, so playing and scrubbing need no server, and change nothing.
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
  images = new Map(); // by frame

  constructor(viewer) {
    this.viewer = viewer;
    this.bar = viewer.root.querySelector(".player");
    this.part(".play").onclick = () => this.toggle();
    this.part(".scrub").oninput = ({ target }) => this.show(this.film.fetched[target.valueAsNumber]);
    this.part(".use").onclick = () => viewer.send({ kind: "frame" });
  }

  part(name) {
    return this.bar.querySelector(name);
  }

  // Unless it is a sweep, an answer from Python is about the chosen frame, so it goes back there.
  update(film, answered) {
    this.film = film;
    this.bar.hidden = !film;
    if (!film) return this.pause();
    const other = film.address !== this.address;
    if (other) {
      this.images.clear();
      for (const frame of film.fetched) this.image(frame);
    }
    if (other || film.chosen !== this.chosen || (answered && !film.swept)) this.show(film.chosen);
    if (!(this.mode in film.modes)) [this.mode] = Object.keys(film.modes);
    Object.assign(this, { address: film.address, chosen: film.chosen });
  }

  // Of a long clip only some frames are fetched ahead, and only those are played and scrubbed.
  image(frame) {
    if (!this.images.has(frame)) {
      const own = { fetchPriority: "low", onload: () => this.viewer.draw(), src: `${this.film.address}?frame=${frame}` };
      this.images.set(frame, Object.assign(new Image(), own));
    }
    return this.images.get(frame);
  }

  // What is on screen, or nothing without a film.
  get current() {
    return this.film?.frames[this.at];
  }

  get away() {
    return Boolean(this.film) && this.current.frame !== this.film.chosen;
  }

  // The place, among the frames that were fetched ahead, of the last that is not after this one.
  get passed() {
    return this.film.fetched.findLastIndex((frame) => frame <= this.current.frame);
  }

  placeOf(frame) {
    return this.film.frames.findIndex((each) => each.frame === frame);
  }

  show(frame) {
    this.go(this.placeOf(frame));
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
    const next = this.film.fetched[(this.passed + 1) % this.film.fetched.length];
    if (this.image(next).complete) this.at = this.placeOf(next);
    this.viewer.draw();
  }

  get hint() {
    if (!this.away || this.film.swept) return this.film?.modes[this.mode];
    return `The findings are of frame ${this.film.chosen + 1}. To work on this one, press Use this frame. The comma and full stop step.`;
  }

  showBar() {
    if (!this.film) return;
    const { frame, usable = true } = this.current;
    this.part(".play").textContent = this.timer ? "Pause" : "Play";
    Object.assign(this.part(".scrub"), { max: this.film.fetched.length - 1, value: this.passed });
    this.part("output").textContent = `Frame ${frame + 1}`;
    this.part(".use").disabled = !usable || !this.away;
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
