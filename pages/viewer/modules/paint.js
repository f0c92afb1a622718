// Draws the picture and its overlay.
const HALO = "rgba(0, 0, 0, 0.65)";

export function paint(camera, scene) {
  const { canvas } = camera;
  const ratio = window.devicePixelRatio;
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  const { toScreen, scale } = camera;
  const frame = [...toScreen([-0.5, -0.5]), camera.width * scale[0], camera.height * scale[1]];
  pen.imageSmoothingQuality = scale[0] < 1 ? "high" : "low";
  if (scene.image?.naturalWidth) {
    if (scene.brightness !== 1 || scene.contrast !== 1) {
      pen.filter = `brightness(${scene.brightness}) contrast(${scene.contrast})`;
    }
    pen.drawImage(scene.image, ...frame);
    scene.tiles.draw(pen, camera, scene.image.getAttribute("src"), scene.shrink);
    pen.filter = "none";
  }
  pen.font = "600 12px sans-serif";
  pen.lineJoin = "round";
  if (scene.overlay) {
    // On a slide the wash fades out on the way in, where it would hide the cells.
    pen.globalAlpha = scene.shrink > 1 ? Math.min(Math.max(1.5 - camera.zoom / 4, 0), 1) : 1;
    if (scene.wash?.naturalWidth) pen.drawImage(scene.wash, ...frame);
    pen.globalAlpha = 1;
    paintDots(pen, camera, scene);
    const labels = scene.shapes.map(({ style, label, points, colour }) => {
      return paintShape(pen, { ...scene.pens[style], ...(colour && { colour }) }, label, points.map(toScreen));
    });
    const places = scene.handles.map(({ x, y }) => toScreen([x, y]));
    paintLabels(pen, labels.filter(Boolean), places);
    scene.handles.forEach(({ pinned }, index) => paintHandle(pen, places[index], pinned, index === scene.selected));
  }
  if (scene.aiming) paintSight(pen, camera.middle);
  if (scene.image?.naturalWidth) paintMap(pen, camera, scene.image);
  paintScaleBar(pen, scene.mmPerPx, scale[0], canvas.clientHeight);
  write(pen, scene.name, 10, 18, "#fff");
}

// The halo is unbroken, so that a dashed line shows on a pale picture as well as on a dark one.
function stroke(pen, colour, width, dash = []) {
  Object.assign(pen, { strokeStyle: HALO, lineWidth: width + 1.4 });
  pen.stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  pen.stroke();
  pen.setLineDash([]);
}

function write(pen, text, x, y, colour, plate = true) {
  const { width } = pen.measureText(text);
  Object.assign(pen, { strokeStyle: HALO, lineWidth: 3, fillStyle: HALO });
  if (plate) pen.fillRect(x - 4, y - 12, width + 8, 16);
  else pen.strokeText(text, x, y);
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

// A slide's mitoses: dots from afar, boxes up close.
function paintDots(pen, camera, { dots, pens, mmPerPx }) {
  if (!dots.length) return;
  const [[left, top], [right, bottom]] = camera.view;
  const { scale, middle, centre } = camera;
  const boxed = (0.022 / mmPerPx[0]) * scale[0];
  const side = Math.max(boxed, 4);
  const corners = [];
  for (let at = 0; at < dots.length; at += 2) {
    if (dots[at] < left || dots[at] > right || dots[at + 1] < top || dots[at + 1] > bottom) continue;
    corners.push([0, 1].map((axis) => Math.round((dots[at + axis] - centre[axis]) * scale[axis] + middle[axis] - side / 2)));
  }
  // Light within dark, so that it shows whatever the eye makes of green on pink.
  for (const [colour, grown] of [["#000", 1], [pens.mitotic.colour, 0]]) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 2.5 + 2 * grown });
    for (const [x, y] of corners) {
      if (boxed > 7) pen.strokeRect(x, y, side, side);
      else pen.fillRect(x - grown, y - grown, side + 2 * grown, side + 2 * grown);
    }
  }
}

function paintMap(pen, camera, image) {
  const { map, view } = camera;
  if (!map) return;
  const [x, y, width, height] = map;
  pen.drawImage(image, ...map);
  pen.beginPath();
  pen.rect(...map);
  stroke(pen, "#fff", 1);
  const [[left, top], [right, bottom]] = view.map(([u, v]) => [x + (u * width) / camera.width, y + (v * height) / camera.height]);
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  stroke(pen, "#ffd43b", 1.5);
}

// After all the lines. Half of a number is another number, so each is moved clear of edges, handles and other labels.
function paintLabels(pen, labels, handles) {
  const { clientWidth, clientHeight } = pen.canvas;
  const taken = handles.map(([x, y]) => [x, x, y + 4]);
  for (const { text, x, y, colour, align, plate } of labels) {
    const { width } = pen.measureText(text);
    let left = align === "left" ? x : x - width / 2;
    if (plate && left + width > 0 && left < clientWidth + 14) left = Math.max(Math.min(left, clientWidth - width - 6), 6);
    const clear = (row) => !taken.some(([l, r, at]) => left < r + 8 && l < left + width + 8 && Math.abs(row - at) < 17);
    const rows = y < -4 || y > clientHeight + 24 ? [] : [0, 1, -1, 2, -2, 3].map((lines) => y + 18 * lines);
    const row = plate ? (rows.find((each) => each >= 12 && each <= clientHeight - 4 && clear(each)) ?? y) : y;
    if (plate) taken.push([left, left + width, row]);
    write(pen, text, left, row, colour, plate);
  }
}

// Gives its label, if it has one.
function paintShape(pen, { colour, width, dash, centred, close_only: closeOnly, filled }, label, points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  if (closeOnly && right - left < 22) return;
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  if (points.length > 2) pen.closePath();
  pen.fillStyle = "#000";
  if (filled) pen.fill();
  stroke(pen, colour, width, dash);
  if (label && points.length === 2) {
    const steep = bottom - top > right - left;
    const [x, y] = points[steep ? ys.indexOf(bottom) : xs.indexOf(right)];
    return { text: label, colour, plate: true, ...(steep ? { x, y: y + 24, align: "center" } : { x: x + 14, y: y + 4, align: "left" }) };
  }
  const noRoomAbove = top < 20 && bottom > 60;
  const atTop = noRoomAbove ? Math.max(top, 0) + 18 : top - 7;
  return label && { text: label, x: (left + right) / 2, y: centred ? (top + bottom) / 2 + 4 : atTop, colour, align: "center", plate: !centred };
}

function paintSight(pen, [x, y]) {
  pen.beginPath();
  for (const [across, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    pen.moveTo(x + 5 * across, y + 5 * down);
    pen.lineTo(x + 16 * across, y + 16 * down);
  }
  stroke(pen, "#fff", 2);
  const text = "Enter clicks here. Shift with an arrow is a finer step.";
  write(pen, text, x - pen.measureText(text).width / 2, 2 * y - 12, "#fff");
}

function paintHandle(pen, [x, y], pinned, selected) {
  pen.beginPath();
  if (pinned) pen.rect(x - 5, y - 5, 10, 10);
  else pen.arc(x, y, 5, 0, 2 * Math.PI);
  pen.fillStyle = pinned ? "#ff8a5c" : "#4dd8ff";
  pen.fill();
  stroke(pen, "#fff", selected ? 3 : 1);
}

function paintScaleBar(pen, mmPerPx, scale, height) {
  const perScreenPixel = (mmPerPx?.[0] ?? 1) / scale;
  const power = 10 ** Math.floor(Math.log10(130 * perScreenPixel));
  const length = power * [5, 2, 1].find((step) => step * power <= 130.001 * perScreenPixel);
  const [value, unit] = !mmPerPx ? [length, "px (no scale)"] : length < 1 ? [length * 1000, "µm"] : [length, "mm"];
  pen.beginPath();
  pen.moveTo(12, height - 12);
  pen.lineTo(12 + length / perScreenPixel, height - 12);
  stroke(pen, "#fff", 3);
  write(pen, `${Number(value.toPrecision(3))} ${unit}`, 12, height - 20, "#fff");
}
