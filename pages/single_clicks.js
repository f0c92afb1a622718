// A press can put another button under the pointer: the next file's, or the next patient's. So the second click of a
// double-click is dropped, except on buttons that are made to be pressed again and again.
window.dropSecondClicks ??= (event) => {
  const button = event.target.closest?.(".stButton, .stFormSubmitButton");
  if (event.detail > 1 && button && !button.closest("[class*=st-key-repeatable]")) {
    event.preventDefault();
    event.stopPropagation();
  }
};
window.addEventListener("click", window.dropSecondClicks, true);
