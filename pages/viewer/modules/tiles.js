// Deep zoom: the tiles that the camera sees, fetched a few at a time and drawn over the overview.
const SIDE = 512;
const KEPT = 200;
const AT_ONCE = 4;

export const partAddress = (address, box, shrink) => `${address}?part=${[...box, shrink].map(Math.round)}`;

export class Tiles {
  cache = new Map();
  loading = 0;

  constructor(redraw) {
    this.redraw = redraw;
  }

  draw(pen, camera, address, overviewShrink) {
    const shrink = 2 ** Math.max(0, Math.floor(-Math.log2(camera.scale[0] * window.devicePixelRatio) + 0.3));
    if (shrink >= overviewShrink) return;
    // Coarser tiles that are already here stand in while the fine ones load.
    for (const level of [4 * shrink, 2 * shrink, shrink]) {
      for (const box of visible(camera, level)) {
        const tile = this.get(partAddress(address, box, level), level === shrink);
        if (!tile?.naturalWidth) continue;
        const [left, top, right, bottom] = [box.slice(0, 2), box.slice(2)]
          .flatMap((corner) => camera.toScreen(corner.map((value) => value - 0.5)))
          .map(Math.round);
        pen.drawImage(tile, left, top, right - left, bottom - top);
      }
    }
  }

  get(src, wanted) {
    let tile = this.cache.get(src);
    if (!tile && wanted && this.loading < AT_ONCE) {
      const settle = () => {
        this.loading--;
        this.redraw();
      };
      this.loading++;
      tile = Object.assign(new Image(), { src, onload: settle, onerror: settle });
    }
    if (!tile) return null;
    this.cache.delete(src);
    this.cache.set(src, tile);
    if (this.cache.size > KEPT) this.cache.delete(this.cache.keys().next().value);
    return tile;
  }
}

function* visible(camera, shrink) {
  const side = SIDE * shrink;
  const [[left, top], [right, bottom]] = camera.view;
  for (let y = Math.floor(top / side) * side; y <= bottom; y += side) {
    for (let x = Math.floor(left / side) * side; x <= right; x += side) {
      yield [x, y, Math.min(x + side, camera.width), Math.min(y + side, camera.height)];
    }
  }
}
