// Keeps localStorage in step with the server's copy of it. See own_data.py.
import { shareTheme } from "./streamlit.js";

const PREFIX = "overlapcore-saved-";
// An old message can come again, and must not undo what another tab has saved since.
const written = new Map();
let lastForgotten = null;
let pagePaths = [];
let rerun = () => {};

const savedNames = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));

// Saves the server's texts, and returns those that only the browser has.
function exchange({ texts, forgotten }) {
  if (forgotten && forgotten !== lastForgotten) {
    lastForgotten = forgotten;
    written.clear();
    for (const name of savedNames()) localStorage.removeItem(PREFIX + name);
  }
  for (const [name, text] of Object.entries(texts)) {
    if (!text) localStorage.removeItem(PREFIX + name);
    else if (written.get(name) !== text) localStorage.setItem(PREFIX + name, text);
    written.set(name, text);
  }
  const unknown = savedNames().filter((name) => !(name in texts));
  return Object.fromEntries(unknown.map((name) => [name, localStorage.getItem(PREFIX + name)]));
}

// Another tab has forgotten the data. This one holds on to it until it runs again.
addEventListener("storage", ({ key, newValue }) => {
  if (key?.startsWith(PREFIX) && newValue === null) rerun();
});

for (const type of ["pagehide", "blur"]) addEventListener(type, () => shareTheme(pagePaths));

export default ({ data, setTriggerValue }) => {
  pagePaths = data.paths;
  rerun = () => setTriggerValue("saved", {});
  let unknown = {};
  try {
    unknown = exchange(data);
  } catch (error) {
    console.warn("This browser's storage is full or switched off.", error);
  }
  // An answer costs a rerun, so it is given only if it matters.
  const matters = data.awaited || Object.keys(unknown).length > 0;
  if (!data.heard && matters) setTriggerValue("saved", unknown);
};
