// The panel beside the plot: sliders, the film's player, and the numbers.
import { button, element, setText } from "./dom.js";

const SHORTEST_FRAME_MS = 30;

export class Slider {
  constructor(onInput) {
    this.name = element("span");
    this.output = element("b", { ariaHidden: "true" });
    this.input = element("input", { type: "range" });
    this.help = element("small");
    const heading = element("span", { className: "live-row" }, this.name, this.output);
    const label = element("label", {}, heading, this.input);
    this.root = element("div", { className: "live-slider" }, label, this.help);
    this.input.oninput = () => {
      this.show(this.input.valueAsNumber);
      onInput(this.spec.key, this.input.valueAsNumber);
    };
  }

  // During a drag the server's value is older than the slider's, and must not overwrite it.
  update(spec, serverIsUpToDate) {
    const isNew = spec.key !== this.spec?.key;
    this.spec = spec;
    setText(this.name, spec.label);
    setText(this.help, spec.help);
    const attributes = { min: spec.low, max: spec.high, step: spec.step, ariaLabel: spec.label };
    for (const [name, value] of Object.entries(attributes)) {
      if (this.input[name] !== String(value)) this.input[name] = value;
    }
    if (isNew || serverIsUpToDate) this.show(spec.value);
  }

  get position() {
    return Math.round((this.input.valueAsNumber - this.spec.low) / this.spec.step);
  }

  show(value) {
    this.value = value; // The input itself rounds to its step.
    if (this.input.valueAsNumber !== value) this.input.value = value;
    const text = this.spec.labels?.[this.position] ?? String(value);
    setText(this.output, text);
    this.input.ariaValueText = text;
  }
}

// Every frame is already in the browser. Only the frame where playback stops goes to the server.
export class Player {
  #playing = false;

  constructor(showFrame, onStop) {
    this.showFrame = showFrame;
    this.slider = new Slider(() => {
      this.#setPlaying(false);
      showFrame();
    });
    this.report = () => onStop(this.slider.spec.key, this.slider.input.valueAsNumber);
    this.slider.input.onchange = this.report;
    this.button = button("Play", "Play or pause", () => (this.#playing ? this.#stop() : this.#play()));
    this.root = element("div", { className: "live-player" }, this.button, this.slider.root);
  }

  update(spec, serverIsUpToDate) {
    this.slider.update(spec, serverIsUpToDate && !this.#playing);
  }

  close() {
    this.#setPlaying(false);
  }

  #setPlaying(playing) {
    this.#playing = playing;
    cancelAnimationFrame(this.frame);
    setText(this.button, playing ? "Pause" : "Play");
  }

  #stop() {
    this.#setPlaying(false);
    this.report();
  }

  #play() {
    this.#setPlaying(true);
    const last = () => this.slider.spec.labels.length - 1;
    let shownAt = -Infinity;
    const advance = (position) => {
      this.frame = requestAnimationFrame((now) => {
        if (now - shownAt < SHORTEST_FRAME_MS) return advance(position);
        shownAt = now;
        this.slider.show(this.slider.spec.low + position * this.slider.spec.step);
        this.showFrame();
        return position < last() ? advance(position + 1) : this.#stop();
      });
    };
    advance(this.slider.position >= last() ? 0 : this.slider.position + 1);
  }
}

export function showReadouts(root, readouts) {
  while (root.children.length > readouts.length) root.lastChild.remove();
  while (root.children.length < readouts.length) {
    const heading = element("span", { className: "live-row" }, element("span"), element("b"));
    root.append(element("div", { className: "live-readout" }, heading, element("small")));
  }
  readouts.forEach(({ label, value, detail, help }, index) => {
    const [heading, small] = root.children[index].children;
    setText(heading.children[0], label);
    setText(heading.children[1], value);
    setText(small, detail);
    root.children[index].title = help;
  });
}
