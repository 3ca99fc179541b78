// Sliders that report every move, in the sidebar or beside a plot.
import { channel } from "./channel.js";
import { button, element, persistent, setText } from "./dom.js";

const PLAY_SECONDS = { Slow: 16, Normal: 8, Fast: 3 };

const tracks = new Map();
// The stops of a setting's slider, as the link writes them.
export const trackOf = (key) => tracks.get(key) ?? [];

class Slider {
  #frame = null;

  constructor({ plays }) {
    this.name = element("span");
    this.output = element("b", { ariaHidden: "true" });
    this.input = element("input", { type: "range", min: 0 });
    this.help = element("small");
    const heading = element("span", { className: "live-row" }, this.name, this.output);
    const label = element("label", {}, heading, this.input);
    this.root = element("div", { className: "live-slider" }, label, this.help);
    this.input.oninput = () => {
      this.stop();
      this.#moveTo(this.input.valueAsNumber);
    };
    this.input.onblur = () => channel.pause();
    this.input.onpointerdown = () => {
      this.stop();
      channel.hold();
      const lifted = new AbortController();
      for (const type of ["pointerup", "pointercancel"]) {
        addEventListener(type, () => (lifted.abort(), channel.release()), lifted);
      }
    };
    if (plays) this.#addPlayer();
  }

  // During a drag the server's value is older than the slider's, and must not overwrite it.
  update(spec) {
    const isNew = !this.spec;
    this.spec = spec;
    tracks.set(spec.key, spec.stops);
    setText(this.name, spec.label);
    setText(this.help, spec.gloss || spec.help);
    this.help.classList.toggle("live-gloss", Boolean(spec.gloss));
    this.root.classList.toggle("live-spare", Boolean(spec.spare));
    if (this.root.title !== spec.help) this.root.title = spec.help;
    if (this.input.ariaLabel !== spec.label) this.input.ariaLabel = spec.label;
    if (this.input.max !== String(spec.stops.length - 1)) this.input.max = spec.stops.length - 1;
    if (isNew || channel.idle) this.show(spec.position, spec.shown);
  }

  show(position, text = this.spec.labels[position]) {
    if (this.input.valueAsNumber !== position) this.input.value = position;
    setText(this.output, text);
    this.input.ariaValueText = text;
  }

  stop() {
    if (this.#frame === null) return;
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    setText(this.button, "Play");
    channel.release();
  }

  #moveTo(position) {
    channel.setValue(this.spec.key, this.spec.stops[position], position);
  }

  #addPlayer() {
    const toggle = () => (this.#frame === null ? this.#play() : this.stop());
    this.button = button("Play", "Play or pause", toggle);
    const speeds = Object.keys(PLAY_SECONDS).map((name) => new Option(name, name));
    this.speed = element("select", { ariaLabel: "Speed", title: "Speed" }, ...speeds);
    this.speed.value = "Normal";
    this.root.append(element("div", { className: "live-player" }, this.button, this.speed));
  }

  // It keeps time, and skips stops if the server cannot keep up.
  #play() {
    const last = this.spec.stops.length - 1;
    let place = this.input.valueAsNumber < last ? this.input.valueAsNumber : 0;
    let before = null;
    const advance = (now) => {
      place += (last * (now - (before ?? now))) / (1000 * PLAY_SECONDS[this.speed.value]);
      before = now;
      const position = Math.min(Math.floor(place), last);
      if (position !== this.input.valueAsNumber) this.#moveTo(position);
      if (position === last) this.stop();
      else this.#frame = requestAnimationFrame(advance);
    };
    setText(this.button, "Pause");
    channel.hold();
    this.#frame = requestAnimationFrame(advance);
  }
}

export class Sliders {
  #byKey = new Map();
  #closed = new AbortController();

  constructor(parent) {
    this.root = element("div", { className: "live-controls" });
    parent.append(this.root);
    // A setting may have a slider in two places.
    const follow = ({ detail }) => this.#byKey.get(detail.key)?.show(detail.position);
    channel.addEventListener("value", follow, this.#closed);
  }

  update({ sliders }) {
    for (const [key, slider] of this.#byKey) {
      if (sliders.some((spec) => spec.key === key)) continue;
      slider.stop();
      slider.root.remove();
      this.#byKey.delete(key);
    }
    sliders.forEach((spec, index) => {
      if (!this.#byKey.has(spec.key)) {
        this.#byKey.set(spec.key, new Slider(spec));
        this.root.insertBefore(this.#byKey.get(spec.key).root, this.root.children[index] ?? null);
      }
      this.#byKey.get(spec.key).update(spec);
    });
  }

  close() {
    this.update({ sliders: [] });
    this.#closed.abort();
    this.root.remove();
  }
}

export default persistent(Sliders);
