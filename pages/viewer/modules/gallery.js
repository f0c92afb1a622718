// The case's candidates up close, as a strip or a grid. Each is fetched as it scrolls into view.
import { partAddress } from "./tiles.js";

const TILE = `
  <button class="close-up"><img loading="lazy" alt=""></button>
  <button class="verdict" aria-label="A mitosis">✓</button><span></span><button class="verdict" aria-label="Not a mitosis">✗</button>`;

// `pick` is given an item, and the key that stands for a verdict on it, if there is one.
export function showGallery(box, gallery, pick) {
  const items = gallery?.items ?? [];
  while (box.children.length > items.length) box.lastChild.remove();
  items.forEach((item, index) => {
    const { picture, x, y, side, label, mitotic, accepted } = item;
    const tile = box.children[index] ?? box.appendChild(Object.assign(document.createElement("div"), { innerHTML: TILE }));
    const src = partAddress(gallery.addresses[picture], [x - side / 2, y - side / 2, x + side / 2, y + side / 2], 1);
    const shows = JSON.stringify([item, src, index === gallery.current]);
    if (tile.shows === shows) return; // or the browser would lay all of them out again
    tile.shows = shows;
    const [closeUp, accept, caption, reject] = tile.children;
    if (closeUp.firstChild.getAttribute("src") !== src) closeUp.firstChild.src = src;
    // At a field's edge the close-up is cut short, and the figure must still be in the middle.
    closeUp.firstChild.style.objectPosition = `${x < side / 2 ? "right" : "left"} ${y < side / 2 ? "bottom" : "top"}`;
    caption.textContent = label;
    tile.className = `tile ${mitotic ? "mitotic" : ""} ${accepted === false ? "rejected" : ""}`;
    tile.setAttribute("aria-current", index === gallery.current);
    closeUp.setAttribute("aria-label", `Candidate ${label}, in field ${picture}`);
    accept.setAttribute("aria-pressed", accepted === true);
    reject.setAttribute("aria-pressed", accepted === false);
    closeUp.onclick = () => pick(item, "");
    accept.onclick = () => pick(item, "a");
    reject.onclick = () => pick(item, "r");
  });
  // Only when the mark is sent somewhere, so that the tiles stay put under the pointer.
  const view = `${gallery?.jumps} ${gallery?.grid}`;
  const current = box.children[gallery?.current];
  if (current && box.dataset.view !== view) {
    box.scrollTo(current.offsetLeft - box.clientWidth / 2, current.offsetTop - (box.clientHeight - current.clientHeight) / 2);
  }
  box.dataset.view = view;
}
