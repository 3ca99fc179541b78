// Keeps the address bar in step with the settings, without adding to the history.
const PAUSE_MS = 120; // Browsers limit how often a page may rewrite its address.
let timer;

export function writeAddress({ page, query }) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const stillHere = location.pathname.endsWith(`/${page}`);
    if (stillHere) history.replaceState(history.state, "", `?${query}`);
  }, PAUSE_MS);
}

export default ({ data }) => writeAddress(data);
