// One request in flight at a time. Meanwhile the newest value of each slider waits, and events
// queue in order, so a drag never builds a backlog and the last value always wins.
const REST_MS = 350;

export class Channel {
  #values = {};
  #events = [];
  #inFlight = null;
  #count = 0;
  #name = Math.random().toString(36).slice(2);
  #restTimer;
  #moved = false;
  handDown = false;
  reportsRest = false;

  constructor(send, onBusy) {
    this.send = send;
    this.onBusy = onBusy;
  }

  get idle() {
    return this.#inFlight === null;
  }

  setValue(key, value) {
    this.#values[key] = value;
    this.#moved = true;
    this.#flush();
  }

  emit(event) {
    this.#events.push(event);
    this.#moved = event.kind !== "rest";
    this.#flush();
  }

  answered(id) {
    if (id !== this.#inFlight) return;
    this.#inFlight = null;
    this.#flush();
  }

  release() {
    this.handDown = false;
    this.#flush();
  }

  close() {
    clearTimeout(this.#restTimer);
  }

  #flush() {
    clearTimeout(this.#restTimer);
    if (!this.idle) return;
    if (this.#events.length || Object.keys(this.#values).length) {
      this.#inFlight = `${this.#name}-${++this.#count}`;
      this.send({ id: this.#inFlight, values: this.#values, events: this.#events });
      this.#values = {};
      this.#events = [];
    } else if (this.#moved && this.reportsRest && !this.handDown) {
      this.#restTimer = setTimeout(() => this.emit({ kind: "rest" }), REST_MS);
    }
    this.onBusy(!this.idle);
  }
}
