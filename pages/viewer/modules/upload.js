// Sends a slide straight to the server's disk. Streamlit's own uploader would hold it in memory.
export function render({ parentElement, data: opened, setTriggerValue }) {
  const drawn = parentElement.querySelector(".upload");
  if (drawn && drawn.opened !== opened) Object.assign(drawn, { opened }).lastChild.textContent = "";
  if (drawn) return;
  const root = parentElement.appendChild(Object.assign(document.createElement("div"), { className: "upload", opened }));
  root.innerHTML = `<input type="file" hidden><button>Upload a slide</button>SVS, NDPI, pyramidal TIFF or DICOM<span role="status"></span>`;
  const [input, button, status] = root.children;
  button.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    if (!file) return;
    const request = new XMLHttpRequest();
    request.open("PUT", `/echoslide/slide?name=${encodeURIComponent(file.name)}`);
    status.className = "";
    request.upload.onprogress = ({ loaded, total }) => (status.textContent = `${Math.floor((100 * loaded) / total)}%`);
    request.onloadend = () => {
      const done = request.status === 204;
      status.textContent = done ? "" : request.responseText || "The upload was cut off, or the server has no room.";
      status.className = "failed";
      input.value = "";
      button.disabled = false;
      if (done) setTriggerValue("done", true);
    };
    button.disabled = true;
    request.send(file);
  };
}
