// Every use of what Streamlit's page does not document, but for the test ids in style.css.
// internals.py has the server's. tests/browser/test_internals.py has a test for each.

const NARROW_PX = 1000;

// A component is told neither of a cut nor of a run. The app's root says both, for tests.
const app = () => document.querySelector("[data-test-connection-state]");
export const isConnected = () => app().dataset.testConnectionState === "CONNECTED";
export const isRunning = () => app().dataset.testScriptState === "running";

export function onConnectionChange(listener) {
  new MutationObserver(listener).observe(app(), { attributeFilter: ["data-test-connection-state"] });
}

// Streamlit reads the address bar only after Back, and a component cannot change the page.
// Connected, this opens the address. In a cut, it sets the address that a new session starts on.
export const followAddress = () => dispatchEvent(new PopStateEvent("popstate"));

// A plot fills what is left of the window, so it must know what scrolls. A saved page has no such box.
export const scrollerOf = (node) => node.closest("[data-testid=stMain]") ?? document.scrollingElement;

// Streamlit saves the chosen theme only for the path at which the browser first loaded it.
export function shareTheme(paths) {
  const key = (url) => `stActiveTheme-${new URL(url, document.baseURI).pathname}-v2`;
  const theme = localStorage.getItem(key(performance.getEntriesByType("navigation")[0].name));
  if (theme) for (const path of paths) localStorage.setItem(key(`./${path}`), theme);
}

// On a narrow screen, what a tab or an option shows comes under it, and may be out of view.
addEventListener("click", ({ target }) => {
  const group = target.closest?.("[data-testid=stMain] :is([role=tablist], [role=radiogroup])");
  const isLow = group?.getBoundingClientRect().bottom > innerHeight / 2;
  if (isLow && innerWidth <= NARROW_PX) group.scrollIntoView();
}, true);

// A table, a formula or code that is cut off gets a cue, and a stop for the keyboard to scroll it.
function markCutTables() {
  for (const node of document.querySelectorAll("table:not(canvas *), .dvn-scroller, .katex-display, pre")) {
    const box = node.matches("table") ? node.parentElement : node;
    const isCut = box.scrollWidth > box.clientWidth + 2;
    box.closest(".stElementContainer")?.toggleAttribute("data-cut", isCut);
    if (isCut) box.tabIndex = 0;
  }
}
let marking;
function markSoon() {
  clearTimeout(marking);
  marking = setTimeout(markCutTables, 100);
}
export function watchTables() {
  new MutationObserver(markSoon).observe(app(), { childList: true, subtree: true });
  for (const type of ["resize", "transitionend", "toggle"]) addEventListener(type, markSoon, true);
  markSoon();
}
