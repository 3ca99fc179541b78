// One request to Streamlit in flight at a time. Meanwhile the newest value of each slider waits,
// and events queue in order, so a drag never builds a backlog and the last value always wins.
const PAUSE_MS = 350;

export class Channel {
  #values = {};
  #events = [];
  #inFlight = null;
  #count = 0;
  #name = Math.random().toString(36).slice(2);
  #pauseTimer;
  #holding = false;
  #moved = false;
  pointerDown = false;
  reportsRest = false;

  constructor(send, onBusy) {
    this.send = send;
    this.onBusy = onBusy;
  }

  get idle() {
    return !this.#inFlight && !this.ahead;
  }

  // Whether a slider has a value that the server has not yet replied to.
  get ahead() {
    return Object.keys({ ...this.#values, ...this.#inFlight?.values }).length > 0;
  }

  // A held value is sent only when the drag pauses or ends.
  setValue(key, value, { hold = false } = {}) {
    this.#values[key] = value;
    this.#moved = true;
    this.#holding = hold;
    this.#flush();
  }

  emit(event) {
    this.#events.push(event);
    this.#moved = event.kind !== "rest";
    this.sendHeld();
  }

  acknowledge(id) {
    if (!id || id !== this.#inFlight?.id) return;
    this.#inFlight = null;
    this.#flush();
  }

  release() {
    this.pointerDown = false;
    this.sendHeld();
  }

  sendHeld() {
    this.#holding = false;
    this.#flush();
  }

  close() {
    clearTimeout(this.#pauseTimer);
  }

  #flush() {
    clearTimeout(this.#pauseTimer);
    const afterPause = (action) => (this.#pauseTimer = setTimeout(action, PAUSE_MS));
    if (this.#inFlight) return;
    if (this.#holding) {
      afterPause(() => this.sendHeld());
    } else if (this.#events.length || this.ahead) {
      const id = `${this.#name}-${++this.#count}`;
      this.#inFlight = { id, values: this.#values, events: this.#events };
      this.#values = {};
      this.#events = [];
      this.send(this.#inFlight);
    } else if (this.#moved && this.reportsRest && !this.pointerDown) {
      afterPause(() => this.emit({ kind: "rest" }));
    }
    this.onBusy(!this.idle);
  }
}
