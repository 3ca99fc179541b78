// Painting. Plotly's own events cannot report empty space, so an overlay takes the pointer
// events, and shows each new dot until the server's figure has it.
import { button, element } from "./dom.js";

const TOOLS = {
  Draw: "Put a row where you click or drag",
  Spray: "Scatter rows around the pointer",
  Erase: "Remove the rows under the pointer",
};
const DRAW_GAP_PX = 14;
const NOZZLE_PX = 30;
const SPRAY_MS = 45;

function linearAxis(fromPixel, toPixel, [from, to]) {
  const share = (pixel) => (pixel - fromPixel) / (toPixel - fromPixel);
  return {
    holds: (pixel) => share(pixel) >= 0 && share(pixel) <= 1,
    value: (pixel) => from + share(pixel) * (to - from),
  };
}

export class Brush {
  #tool = "Spray";
  #label = null;
  #stroke = null;

  constructor(graph, channel) {
    this.graph = graph;
    this.channel = channel;
    this.sheet = element("div", { className: "live-sheet" });
    this.toolbar = element("div", { className: "live-toolbar", role: "toolbar" });
    this.sheet.onpointerdown = (event) => this.#begin(event);
    this.sheet.onpointermove = (event) => this.#move(event);
    this.sheet.onpointerup = this.sheet.onpointercancel = () => this.close();
  }

  update({ colours, canUndo }) {
    if (!this.colours) this.#buildToolbar(colours);
    this.undo.disabled = !canUndo;
    if (this.channel.idle) this.sheet.replaceChildren();
  }

  close() {
    clearInterval(this.#stroke?.timer);
    this.#stroke = null;
    this.channel.release();
  }

  #buildToolbar(colours) {
    this.colours = colours;
    this.#label = Object.keys(colours)[0];
    const classes = Object.entries(colours).map(([label, colour]) => {
      const choice = button(label, `Paint class ${label}`, () => {
        this.#label = label;
        if (this.#tool === "Erase") this.#tool = "Spray";
      });
      choice.style.borderBottom = `5px solid ${colour}`;
      return choice;
    });
    const tools = Object.entries(TOOLS).map(([tool, help]) =>
      button(tool, help, () => (this.#tool = tool)),
    );
    const send = (action) => () => this.channel.emit({ kind: "paint", action });
    this.undo = button("Undo", "Take back the last stroke", send("undo"));
    const clear = button("Clear", "Start from a blank canvas", send("clear"));
    const groups = [classes, tools, [this.undo, clear]];
    this.toolbar.append(...groups.map((group) => element("span", {}, ...group)));
    this.toolbar.onclick = () => {
      for (const choice of [...classes, ...tools]) {
        choice.ariaPressed = [this.#label, this.#tool].includes(choice.textContent);
      }
      this.sheet.dataset.tool = this.#tool;
    };
    this.toolbar.onclick();
  }

  #begin(event) {
    if (this.#stroke || event.button !== 0) return;
    this.sheet.setPointerCapture(event.pointerId);
    this.channel.press();
    this.#stroke = { pointer: event.pointerId, at: this.#pixel(event), isNew: true };
    if (this.#tool === "Spray") this.#stroke.timer = setInterval(() => this.#dab(), SPRAY_MS);
    this.#dab();
  }

  #move(event) {
    const stroke = this.#stroke;
    if (stroke?.pointer !== event.pointerId) return;
    const [x, y] = this.#pixel(event);
    if (this.#tool === "Spray") {
      stroke.at = [x, y];
      return;
    }
    // A fast drag skips pixels, so walk to the pointer in even steps.
    for (let gap; (gap = Math.hypot(x - stroke.at[0], y - stroke.at[1])) >= DRAW_GAP_PX; ) {
      stroke.at = [x, y].map((to, i) => stroke.at[i] + ((to - stroke.at[i]) * DRAW_GAP_PX) / gap);
      this.#dab();
    }
  }

  #dab() {
    const erasing = this.#tool === "Erase";
    const spots = this.#tool === "Spray" ? [this.#scatter(), this.#scatter()] : [this.#stroke.at];
    const [across, down] = this.#axes();
    const onCanvas = spots.filter(([x, y]) => across.holds(x) && down.holds(y));
    if (!onCanvas.length) return;
    this.channel.emit({
      kind: "paint",
      action: erasing ? "erase" : "add",
      label: this.#label,
      points: onCanvas.map(([x, y]) => [across.value(x), down.value(y)]),
      radius: Math.abs(across.value(NOZZLE_PX) - across.value(0)),
      begins: this.#stroke.isNew,
    });
    this.#stroke.isNew = false;
    if (!erasing) onCanvas.forEach((spot) => this.#showPending(spot));
  }

  // Plotly has no public call for the plot area, so it is measured from the rectangle drawn over it.
  #axes() {
    const area = this.graph.querySelector(".nsewdrag").getBoundingClientRect();
    const { left, top } = this.graph.getBoundingClientRect();
    const { xaxis, yaxis } = this.graph.layout;
    return [
      linearAxis(area.left - left, area.right - left, xaxis.range),
      linearAxis(area.bottom - top, area.top - top, yaxis.range),
    ];
  }

  #scatter() {
    const distance = NOZZLE_PX * Math.sqrt(Math.random());
    const angle = 2 * Math.PI * Math.random();
    const [x, y] = this.#stroke.at;
    return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
  }

  #showPending([x, y]) {
    const dot = element("i");
    dot.style.cssText = `left:${x}px;top:${y}px;background:${this.colours[this.#label]}`;
    this.sheet.append(dot);
  }

  #pixel(event) {
    const box = this.graph.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }
}
