// The one row of tools above the picture.
export const MARKUP = `
  <div class="bar">
    <span class="tools" role="radiogroup" aria-label="What a click does"></span>
    <button data-key="z" title="Undo (Z)">Undo</button>
    <button data-key="y" title="Redo (Y)">Redo</button>
    <span class="gap"></span>
    <button data-key="f" title="Fit (F)">Fit</button>
    <button data-key="+" title="Zoom in (+)" aria-label="Zoom in">+</button>
    <button data-key="-" title="Zoom out (-)" aria-label="Zoom out">−</button>
    <details>
      <summary>Display</summary>
      <div>
        <button data-key="o" title="Overlay on and off (O)">Overlay</button>
        <label>Brightness <input name="brightness" type="range" min="-1" max="1" step="0.05" value="0"></label>
        <label>Contrast <input name="contrast" type="range" min="-1" max="1" step="0.05" value="0"></label>
      </div>
    </details>
    <button data-key="delete" title="Delete the selected point (Delete)" hidden>Delete point</button>
  </div>`;

export function showToolbar(viewer) {
  const { root, data, tool } = viewer;
  const group = root.querySelector(".tools");
  const names = data.tools.length > 1 ? data.tools.map(([name]) => name) : [];
  if (String(names) !== String([...group.children].map((button) => button.textContent))) {
    group.replaceChildren(...names.map((name) => toolButton(viewer, name)));
  }
  for (const button of group.children) button.setAttribute("aria-checked", button.textContent === tool);
  const button = (key) => root.querySelector(`[data-key="${key}"]`);
  button("o").setAttribute("aria-pressed", viewer.overlay);
  for (const [key, can] of [["z", data.canUndo], ["y", data.canRedo]]) {
    Object.assign(button(key), { disabled: !can, hidden: can === null });
  }
  button("delete").hidden = viewer.selected < 0;
  root.querySelector(".hint").textContent = viewer.player.hint ?? new Map(data.tools).get(tool);
}

function toolButton(viewer, name) {
  const onclick = () => viewer.send({ kind: "tool", tool: name });
  return Object.assign(document.createElement("button"), { textContent: name, role: "radio", onclick });
}
