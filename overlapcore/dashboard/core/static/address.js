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

export default ({ data }) => writeAddress(data);
