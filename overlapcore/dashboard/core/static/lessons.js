// Downloads a saved lesson, or goes to an opened one. See lessons.py.
// Streamlit's download button would hold the text as it was before the last box lost the focus.
let lastId;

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
