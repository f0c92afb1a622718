// Sends scans to the address of the case that was on screen when they were chosen. The transfer belongs to this module
// and not to the page, so it goes on whatever is clicked meanwhile. Streamlit's own uploader would drop it.
const transfers = new Set();
const shown = new Set();
let failure = "";

export function render({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".files") ?? parentElement.appendChild(build());
  Object.assign(root, { data, arrived: () => setTriggerValue("arrived", true) });
  root.classList.toggle("large", data.large);
  root.querySelector("button").textContent = data.label;
  root.querySelector("button").title = data.large ? "" : data.note;
  root.querySelector(".note").textContent = data.large ? data.note : "";
  shown.add(root);
  report();
}

function build() {
  const root = Object.assign(document.createElement("div"), { className: "files" });
  root.innerHTML = `<input type="file" multiple hidden><button></button><span class="note"></span><span role="status"></span>`;
  const [input, button] = root.children;
  button.onclick = () => input.click();
  input.onchange = () => {
    send([...input.files], root.data);
    input.value = "";
  };
  root.ondragover = (event) => event.preventDefault();
  root.ondrop = (event) => {
    event.preventDefault();
    send([...event.dataTransfer.files], root.data);
  };
  return root;
}

// The body is one line of JSON with each file's name and size, and then the files.
function send(files, { address, mostBytes }) {
  if (!files.length) return;
  const body = new Blob([`${JSON.stringify(files.map(({ name, size }) => [name, size]))}\n`, ...files]);
  failure = body.size > mostBytes ? `That is over the limit of ${Math.floor(mostBytes / 2 ** 20)} MB at a time.` : "";
  if (failure) return report();
  const transfer = { loaded: 0, total: body.size };
  const request = new XMLHttpRequest();
  request.open("POST", address);
  request.upload.onprogress = ({ loaded }) => {
    transfer.loaded = loaded;
    report();
  };
  request.onloadend = () => {
    transfers.delete(transfer);
    if (request.status !== 204) {
      failure = `${files[0].name} was not taken. ${request.responseText || "Reload the page, and choose it again."}`;
    }
    report();
    for (const root of shown) root.arrived();
  };
  transfers.add(transfer);
  request.send(body);
  report();
}

function report() {
  const sum = (part) => [...transfers].reduce((total, transfer) => total + transfer[part], 0);
  const progress = transfers.size ? `Uploading: ${Math.floor((100 * sum("loaded")) / sum("total"))}%` : "";
  for (const root of shown) {
    if (!root.isConnected) shown.delete(root);
    Object.assign(root.lastChild, { textContent: failure || progress, className: failure ? "failed" : "" });
  }
}

window.addEventListener("beforeunload", (event) => transfers.size && event.preventDefault());
