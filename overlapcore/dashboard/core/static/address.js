// Keeps the address bar in step with the settings, without adding to the history.
const PAUSE_MS = 120; // Browsers limit how often a page may rewrite its address.
let timer;
let newest = 0;

export function writeAddress({ page, query, time }) {
  // A change of theme hands every component its last message again.
  if (time < newest) return;
  newest = time;
  clearTimeout(timer);
  timer = setTimeout(() => {
    const stillHere = location.pathname.endsWith(`/${page}`);
    if (stillHere) history.replaceState(history.state, "", `?${query}`);
  }, PAUSE_MS);
}

// Streamlit remembers the query that a page was opened with, and would start a new session on it.
// While disconnected, "popstate" makes it read the address bar again, and nothing else.
// Back in touch, the page runs again: its session may be gone, and its downloads with it.
let rerun;
let connected = true;
const app = document.querySelector("[data-test-connection-state]");
new MutationObserver(() => {
  const wasConnected = connected;
  connected = app.dataset.testConnectionState === "CONNECTED";
  if (!connected) dispatchEvent(new PopStateEvent("popstate"));
  else if (!wasConnected) rerun?.();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

export default ({ data, setTriggerValue }) => {
  rerun = () => setTriggerValue("reconnected", true);
  writeAddress(data);
};
