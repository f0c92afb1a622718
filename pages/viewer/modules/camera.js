export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Which part of the image is on screen. Image points put the top-left pixel's centre at 0, 0.
export class Camera {
  constructor(canvas) {
    this.canvas = canvas;
    this.show(1, 1, 1);
  }

  // `tall` is a pixel's height over its width.
  show(width, height, tall) {
    Object.assign(this, { width, height, tall });
    this.fit();
  }

  fit() {
    this.zoom = 1;
    this.centre = [(this.width - 1) / 2, (this.height - 1) / 2];
  }

  // Screen pixels an image pixel, across and down.
  get scale() {
    const { clientWidth, clientHeight } = this.canvas;
    const across = this.zoom * Math.min(clientWidth / this.width, clientHeight / (this.height * this.tall));
    return [across, across * this.tall];
  }

  get middle() {
    return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
  }

  // A function, so that drawing many points reads the layout once.
  get toScreen() {
    const { scale, middle, centre } = this;
    return (point) => point.map((value, axis) => (value - centre[axis]) * scale[axis] + middle[axis]);
  }

  // The corners of what is on screen, in image points.
  get view() {
    return [[0, 0], [this.canvas.clientWidth, this.canvas.clientHeight]].map((place) => this.clamp(this.toImage(place)));
  }

  // Where the overview map is on screen. Only a large picture has one, once it is zoomed in.
  get map() {
    if (this.zoom < 2 || Math.max(this.width, this.height) <= 2048) return null;
    const [width, height] = [this.width, this.height].map((side) => (140 * side) / Math.max(this.width, this.height));
    return [this.canvas.clientWidth - width - 8, 8, width, height];
  }

  // Goes to a place on the overview map. Returns whether it was one.
  visit(place) {
    const { map } = this;
    const point = map && [this.width, this.height].map((side, axis) => (side * (place[axis] - map[axis])) / map[axis + 2]);
    if (!point || !this.holds(point)) return false;
    this.centre = point;
    return true;
  }

  toImage(place) {
    return place.map((value, axis) => (value - this.middle[axis]) / this.scale[axis] + this.centre[axis]);
  }

  clamp([x, y]) {
    return [Math.min(Math.max(x, 0), this.width - 1), Math.min(Math.max(y, 0), this.height - 1)];
  }

  holds([x, y]) {
    return x >= -0.5 && y >= -0.5 && x <= this.width - 0.5 && y <= this.height - 0.5;
  }

  pan(by) {
    this.centre = this.clamp(this.centre.map((value, axis) => value - by[axis] / this.scale[axis]));
  }

  // The image point under `place` stays under it.
  magnify(factor, place = this.middle) {
    const held = this.toImage(place);
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.5), Math.max(40, Math.max(this.width, this.height) / 40));
    const now = this.toScreen(held);
    this.pan([place[0] - now[0], place[1] - now[1]]);
  }
}
