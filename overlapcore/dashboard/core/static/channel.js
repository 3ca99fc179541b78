// One request to Streamlit in flight at a time, sent again until it is acknowledged. Meanwhile the
// newest value of each slider waits, and events queue in order, so a drag never builds a backlog
// and the last value always wins. When the hand rests, a request asks for the whole page.
const PAUSE_MS = 350;
const RESEND_MS = 1500;

// Sending again would restart a run that is only slow.
const serverIsWorking = () => document.querySelector("[data-test-script-state=running]");

export class Channel {
  #values = {};
  #events = [];
  #inFlight = null;
  #requests = 0;
  #eventCount = 0;
  #name = Math.random().toString(36).slice(2);
  #pauseTimer;
  #resendTimer;
  #holding = false;
  #paused = false;
  #pageIsBehind = false;
  #pointerDown = false;

  constructor(send, onChange) {
    this.send = send;
    this.onChange = onChange;
  }

  // Whether the server has replied to every value and event.
  get idle() {
    return !this.ahead && !this.#events.length && !this.#inFlight?.events.length;
  }

  // Whether a slider has a value that the server has not yet replied to.
  get ahead() {
    return Object.keys({ ...this.#values, ...this.#inFlight?.values }).length > 0;
  }

  // Whether the plot, or the page around it, is waiting for the server.
  get busy() {
    return !this.idle || (this.#pageIsBehind && !this.#pointerDown);
  }

  get pointerDown() {
    return this.#pointerDown;
  }

  // A held value is sent only when the drag pauses or ends.
  setValue(key, value, { hold = false } = {}) {
    this.#values[key] = value;
    this.#holding = hold;
    this.#moved();
  }

  // Its number lets the server apply an event once, however often it arrives.
  emit(event) {
    this.#events.push({ ...event, number: ++this.#eventCount });
    this.#holding = false;
    this.#moved();
  }

  acknowledge(id, pageIsBehind) {
    if (id === this.#inFlight?.id) {
      this.#inFlight = null;
      clearInterval(this.#resendTimer);
    }
    this.#pageIsBehind = pageIsBehind;
    this.#flush();
  }

  press() {
    this.#pointerDown = true;
  }

  release() {
    this.#pointerDown = false;
    this.#moved();
  }

  // The hand has stopped, or gone elsewhere.
  pause() {
    this.#holding = false;
    this.#paused = true;
    this.#flush();
  }

  // Carries on with the events that a closed channel did not get through.
  takeOver(closed) {
    this.#name = closed.#name;
    this.#requests = closed.#requests;
    this.#eventCount = closed.#eventCount;
    this.#events = [...(closed.#inFlight?.events ?? []), ...closed.#events];
    this.#moved();
  }

  close() {
    clearTimeout(this.#pauseTimer);
    clearInterval(this.#resendTimer);
  }

  #moved() {
    this.#paused = false;
    clearTimeout(this.#pauseTimer);
    this.#pauseTimer = setTimeout(() => this.pause(), PAUSE_MS);
    this.#flush();
  }

  #flush() {
    const rest = this.#paused && !this.#pointerDown;
    if (!this.#inFlight && !this.#holding && (!this.idle || (rest && this.#pageIsBehind))) {
      const [sender, values, events] = [this.#name, this.#values, this.#events];
      const request = { id: `${sender}-${++this.#requests}`, sender, values, events, rest };
      this.#inFlight = request;
      this.#values = {};
      this.#events = [];
      this.send(request);
      // Streamlit ignores a value that equals the last one.
      const resend = () => serverIsWorking() || this.send({ ...request, resent: Date.now() });
      this.#resendTimer = setInterval(resend, RESEND_MS);
    }
    this.onChange();
  }
}
