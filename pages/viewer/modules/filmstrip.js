// The case's pictures, each fetched as it scrolls into view.
export function render({ parentElement, data, setStateValue }) {
  const strip =
    parentElement.querySelector(".filmstrip") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "filmstrip" }));
  while (strip.children.length > data.items.length) strip.lastChild.remove();
  data.items.forEach(({ number, image, label, name }, index) => {
    const button = strip.children[index] ?? strip.appendChild(thumbnail());
    const [picture, caption] = button.children;
    if (picture.getAttribute("src") !== image) picture.src = image;
    if (caption.textContent !== label) caption.textContent = label;
    button.title = name;
    button.setAttribute("aria-pressed", number === data.shown);
    button.onclick = () => setStateValue("picked", { number, on: data.on, at: Date.now() });
    if (number === data.shown && strip.shown !== number) strip.scrollTop = button.offsetTop - strip.clientHeight / 3;
  });
  strip.shown = data.shown;
}

function thumbnail() {
  const button = document.createElement("button");
  button.append(Object.assign(new Image(), { loading: "lazy", alt: "" }), document.createElement("span"));
  return button;
}
