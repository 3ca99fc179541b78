// The page's one connection for sliders, clicks and strokes: see channel.py.
// A change is kept until a reply covers it, and is sent again after a cut.
import { Hand } from "./hand.js";

const RETRY_MS = 1500;
const ADDRESS_MS = 120; // Browsers limit how often a page may rewrite its address.
const LEFT_OVER = "overlapcore-unanswered";

const app = document.querySelector("[data-test-connection-state]");
const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

class Channel extends Hand {
  #sender = Math.random().toString(36).slice(2);
  #unanswered = [];
  #lastId = 0;
  #lastSent = 0;
  #socket = null;
  #token = null;
  // Server times: when the page's last run began, and when a change last outdated it.
  #started = 0;
  #outdated = 0;
  #retryTimer = null;
  #addressTimer;
  #addressTime = 0;
  #rerun = () => {};

  // Changes that are unanswered when the tab reloads, as in a cut, are sent once it has loaded.
  constructor() {
    super();
    addEventListener("pagehide", () => {
      const left = [location.href, this.#sender, this.#lastId, this.#unanswered];
      if (!this.idle) sessionStorage.setItem(LEFT_OVER, JSON.stringify(left));
    });
    try {
      const [address, ...left] = JSON.parse(sessionStorage.getItem(LEFT_OVER)) ?? [];
      sessionStorage.removeItem(LEFT_OVER);
      if (address === location.href) [this.#sender, this.#lastId, this.#unanswered] = left;
    } catch (error) {
      console.warn("This browser's storage is switched off.", error);
    }
  }

  get idle() {
    return !this.#unanswered.length;
  }

  // The page around the plot may still change too.
  get busy() {
    return super.busy || (this.#outdated > this.#started && !this.held);
  }

  setValue(key, text, position) {
    this.#unanswered = this.#unanswered.filter((change) => change.key !== key);
    this.#send({ key, text });
    this.tell("value", { key, position });
  }

  emit(event) {
    this.#send({ event });
  }

  pageHasRun({ address, started, token }, rerun) {
    this.#rerun = rerun;
    // A change of theme hands every component its last message again.
    if (started <= this.#started) return;
    [this.#started, this.#token] = [started, token];
    this.#stopRetrying();
    this.#writeAddress(address);
    if (token) this.#socket ??= this.#open();
    this.update();
  }

  // The session may be gone after a cut, so nothing more is sent until the page has run again.
  disconnect() {
    const socket = this.#socket;
    this.#socket = this.#token = null;
    this.#lastSent = 0;
    socket?.close();
    this.update();
  }

  rerun() {
    if (isConnected()) this.#rerun();
  }

  #send(change) {
    this.#unanswered.push({ ...change, id: ++this.#lastId, path: location.pathname });
    this.moved();
  }

  #open() {
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace("http", "ws"));
    socket.onopen = () => this.update();
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = () => socket === this.#socket && this.disconnect();
    return socket;
  }

  #receive(text) {
    this.#socket?.send('{"seen":true}');
    const end = text.indexOf("\n");
    const { id, time, outdated, address, open } = JSON.parse(text.slice(0, end));
    this.#unanswered = this.#unanswered.filter((change) => change.id > id);
    this.#outdated = outdated;
    if (open) {
      // Streamlit follows the address as it does after Back.
      history.pushState(null, "", open);
      dispatchEvent(new PopStateEvent("popstate"));
    }
    this.#writeAddress(address);
    if (end + 1 < text.length) this.tell("plot", { time, json: text.slice(end + 1) });
    this.update();
  }

  update() {
    if (this.#token && this.#socket?.readyState === WebSocket.OPEN) {
      // What was done on a page that has since been left is not sent again.
      this.#unanswered = this.#unanswered.filter(({ path }) => path === location.pathname);
      for (const change of this.#unanswered.filter(({ id }) => id > this.#lastSent)) {
        this.#socket.send(JSON.stringify({ ...change, token: this.#token, sender: this.#sender }));
        this.#lastSent = change.id;
      }
    }
    const needsToken = !this.#token && !this.idle;
    if (needsToken || (this.busy && !this.moving)) this.#keepAskingForRun(!needsToken);
    else this.#stopRetrying();
    const flags = { busy: this.busy, outdated: this.#outdated > this.#started };
    for (const [name, flag] of Object.entries(flags)) {
      if (document.body.dataset[name] !== String(flag)) document.body.dataset[name] = flag;
    }
    this.tell("state");
  }

  #keepAskingForRun(atOnce) {
    if (this.#retryTimer) return;
    // Asking again would restart a run that is only slow.
    const again = () => app.dataset.testScriptState === "running" || this.rerun();
    this.#retryTimer = setInterval(again, RETRY_MS);
    if (atOnce) this.rerun();
  }

  #stopRetrying() {
    clearInterval(this.#retryTimer);
    this.#retryTimer = null;
  }

  // Keeps the address bar in step with the settings, without adding to the history.
  #writeAddress({ page, query, time }) {
    if (time < this.#addressTime) return;
    this.#addressTime = time;
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      const stillHere = location.pathname.endsWith(`/${page}`);
      if (stillHere) history.replaceState(history.state, "", `?${query}`);
    }, ADDRESS_MS);
  }
}

export const channel = new Channel();

// Streamlit remembers the query that a page was opened with, and would start a new session on it.
// While disconnected, "popstate" makes it read the address bar again, and nothing else.
// Back in touch, the page runs again: its session may be gone, and its downloads with it.
let wasConnected = true;
new MutationObserver(() => {
  if (!isConnected()) {
    channel.disconnect();
    dispatchEvent(new PopStateEvent("popstate"));
  } else if (!wasConnected) channel.rerun();
  wasConnected = isConnected();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

// Streamlit fetches each download once more to check its status, and never reads the body. A large
// one would then hold one of the browser's six connections, so the seventh download would hang.
const { fetch } = window;
window.fetch = async (...request) => {
  const response = await fetch(...request);
  if (/\/media\/[^/]+$/.test(response.url)) response.body?.cancel();
  return response;
};

export default ({ data, setTriggerValue }) =>
  channel.pageHasRun(data, () => setTriggerValue("rerun", true));
