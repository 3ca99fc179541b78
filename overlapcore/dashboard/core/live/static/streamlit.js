// Every use of what Streamlit's page does not document, but for the test ids in style.css.
// internals.py has the server's. tests/browser/test_internals.py has a test for each.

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
