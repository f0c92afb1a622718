// A strip of close-ups, each fetched as it scrolls into view.
import { partAddress } from "./tiles.js";

export function showGallery(strip, address, gallery, pick) {
  const items = gallery?.items ?? [];
  while (strip.children.length > items.length) strip.lastChild.remove();
  items.forEach(({ x, y, label, mitotic }, index) => {
    const button = strip.children[index] ?? strip.appendChild(thumbnail(() => pick(index)));
    const [picture, caption] = button.children;
    const reach = gallery.side / 2;
    const src = partAddress(address, [x - reach, y - reach, x + reach, y + reach], 1);
    if (picture.getAttribute("src") !== src) picture.src = src;
    caption.textContent = label;
    button.className = mitotic ? "mitotic" : "";
    button.setAttribute("aria-label", `${mitotic ? "Mitosis" : "Look-alike"} ${label}`);
    button.setAttribute("aria-pressed", index === gallery.current);
  });
  const current = strip.children[gallery?.current];
  if (current) strip.scrollLeft = current.offsetLeft - strip.clientWidth / 2;
}

function thumbnail(onclick) {
  const button = Object.assign(document.createElement("button"), { onclick });
  button.append(Object.assign(new Image(), { loading: "lazy", alt: "" }), document.createElement("span"));
  return button;
}
