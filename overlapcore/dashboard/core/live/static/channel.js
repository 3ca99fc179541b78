// The page's one connection for sliders, clicks and strokes: see channel.py.
// A change is kept until a reply covers it, and is sent again after a cut.
import { element } from "./dom.js";
import { Hand } from "./hand.js";
import { followAddress, isConnected, isRunning, onConnectionChange, watchTables } from "./streamlit.js";

const RETRY_MS = 1500;
const ADDRESS_MS = 120; // Browsers limit how often a page may rewrite its address.
const LEFT_OVER = "overlapcore-unanswered";

// What the server may ask for: see session.py.
function obey({ open, moved, remember, download }) {
  if (download) element("a", { href: download, download: "" }).click();
  if (remember || moved) history.replaceState(history.state, "", remember ?? moved);
  if (open || remember) history.pushState(null, "", open ?? remember);
  if (open || moved) followAddress();
}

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
  #obeyed = new Set();
  #rerun = () => {};

  // Changes that are unanswered when the tab reloads, as in a cut, are sent once it has loaded.
  constructor() {
    super(location.search);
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

  setting(key) {
    return this.#unanswered.find((change) => change.key === key)?.text ?? super.setting(key);
  }

  setValue(key, text, position) {
    this.#unanswered = this.#unanswered.filter((change) => change.key !== key);
    this.#send({ key, text });
    this.tell("value", { key, position });
  }

  emit(event) {
    this.#send({ event });
  }

  pageHasRun({ started, token, ...news }, rerun) {
    this.#rerun = rerun;
    // A change of theme hands every component its last message again.
    if (started <= this.#started) return;
    [this.#started, this.#token] = [started, token];
    this.#stopRetrying();
    this.#hear(news);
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
    const socket = new WebSocket(new URL("../socket", import.meta.url).href.replace("http", "ws"));
    socket.onopen = () => this.update();
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = () => socket === this.#socket && this.disconnect();
    return socket;
  }

  #receive(text) {
    this.#socket?.send('{"seen":true}');
    const end = text.indexOf("\n");
    const { id, time, outdated, ...news } = JSON.parse(text.slice(0, end));
    this.#unanswered = this.#unanswered.filter((change) => change.id > id);
    this.#outdated = outdated;
    this.#hear(news);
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
    const again = () => isRunning() || this.rerun();
    this.#retryTimer = setInterval(again, RETRY_MS);
    if (atOnce) this.rerun();
  }

  #stopRetrying() {
    clearInterval(this.#retryTimer);
    this.#retryTimer = null;
  }

  #hear({ address, requests }) {
    for (const request of requests.filter(({ id }) => !this.#obeyed.has(id))) {
      this.#obeyed.add(request.id);
      obey(request);
    }
    this.#writeAddress(address);
  }

  // Keeps the address bar in step with the settings, without adding to the history.
  #writeAddress({ page, query, time }) {
    if (time < this.#addressTime) return;
    this.#addressTime = time;
    this.settings = new URLSearchParams(query);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      const stillHere = location.pathname.endsWith(`/${page}`);
      if (stillHere) history.replaceState(history.state, "", `?${query}`);
    }, ADDRESS_MS);
  }
}

export const channel = new Channel();
watchTables();

// After a cut the session may be gone, so the page runs again, on the address as it is by then.
let wasConnected = true;
onConnectionChange(() => {
  if (!isConnected()) {
    channel.disconnect();
    followAddress();
  } else if (!wasConnected) channel.rerun();
  wasConnected = isConnected();
});

// A box sends its text when it loses the focus. Closing the Save menu would remove it before that.
function leaveBox({ key, target }) {
  const box = document.activeElement;
  const closing = key ? key === "Escape" : !target.closest?.(".st-key-save-menu");
  if (closing && box?.matches(".st-key-save-menu :is(textarea, input:not([role=combobox]))")) {
    box.blur();
  }
}
for (const type of ["keydown", "pointerdown"]) addEventListener(type, leaveBox, true);

export default ({ data, setTriggerValue }) =>
  channel.pageHasRun(data, () => setTriggerValue("rerun", true));
