// Downloads a saved lesson, or goes to an opened one. See lessons.py.
// Streamlit's download button would hold the text as it was before the last box lost the focus.
let lastId;

// A box sends its text when it loses the focus. Closing the menu would remove it before that.
function leaveBox({ key, target }) {
  const box = document.activeElement;
  const closing = key ? key === "Escape" : !target.closest?.(".st-key-save-menu");
  if (closing && box?.matches(".st-key-save-menu :is(textarea, input:not([role=combobox]))")) {
    box.blur();
  }
}
for (const type of ["keydown", "pointerdown"]) addEventListener(type, leaveBox, true);

export default ({ data: { id, address, name, text } }) => {
  // A change of theme hands every component its last message again.
  if (!id || id === lastId) return;
  lastId = id;
  if (address) {
    // Streamlit follows the address as it does after Back.
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
  } else {
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
};
