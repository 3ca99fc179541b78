// Whether the hand is still moving: what sliders and plots need of any source of scenes.
const PAUSE_MS = 350;

// Events: "value" (a slider moved), "plot" (a new scene came), "state" (any getter may differ).
export class Hand extends EventTarget {
  held = false;
  paused = true;
  #pauseTimer;

  constructor(query) {
    super();
    this.settings = new URLSearchParams(query);
  }

  // A setting's text in the link.
  setting(key) {
    return this.settings.get(key) ?? "";
  }

  // Whether every change has had its scene.
  get idle() {
    return true;
  }

  // Whether a drag, a stroke or a run of key presses is still going on.
  get moving() {
    return this.held || !this.paused || !this.idle;
  }

  // Whether the plot may still change.
  get busy() {
    return !this.idle || !this.paused;
  }

  hold() {
    this.held = true;
  }

  release() {
    this.held = false;
    this.pause();
  }

  pause() {
    this.paused = true;
    this.update();
  }

  moved() {
    this.paused = false;
    clearTimeout(this.#pauseTimer);
    this.#pauseTimer = setTimeout(() => this.pause(), PAUSE_MS);
    this.update();
  }

  update() {
    this.tell("state");
  }

  tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
