// Painting. Plotly's own events cannot report empty space, so an overlay takes the pointer
// events, and shows each new dot until the server's figure has it.
import { channel } from "./channel.js";
import { button, element } from "./dom.js";
import { areasOf } from "./motion.js";

const TOOLS = {
  Draw: "Put a row where you click or drag",
  Spray: "Scatter rows around the pointer",
  Erase: "Remove the rows under the pointer",
};
const DRAW_GAP_PX = 14;
const NOZZLE_PX = 30;
const SPRAY_MS = 45;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Brush {
  #tool = "Spray";
  #label = null;
  #stroke = null;

  constructor(plot, colours) {
    this.plot = plot;
    this.graph = plot.painter.graph;
    this.pending = element("div");
    this.cursor = element("u");
    const ariaLabel = "Canvas. The arrow keys move the brush, and Space paints.";
    const sheet = { className: "live-sheet", tabIndex: 0, role: "application", ariaLabel };
    this.sheet = element("div", sheet, this.pending, this.cursor);
    this.toolbar = element("div", { className: "live-toolbar", role: "toolbar" });
    this.sheet.onpointerdown = (event) => this.#begin(event);
    this.sheet.onpointermove = (event) => this.#move(event);
    this.sheet.onpointerup = this.sheet.onpointercancel = () => this.#end();
    this.sheet.onkeydown = (event) => this.#press(event);
    this.#buildToolbar(colours);
    plot.stage.append(this.sheet);
    plot.head.prepend(this.toolbar);
  }

  update({ canUndo }) {
    this.undo.disabled = !canUndo;
    if (channel.idle) this.pending.replaceChildren();
  }

  close() {
    this.#end();
    this.sheet.remove();
    this.toolbar.remove();
  }

  #end() {
    if (!this.#stroke) return;
    clearInterval(this.#stroke.timer);
    this.#stroke = null;
    channel.release();
  }

  #press(event) {
    if (!ARROWS[event.key] && event.key !== " ") return;
    event.preventDefault();
    const { offsetLeft, offsetTop } = this.cursor;
    if (event.key === " ") {
      this.#stroke = { at: [offsetLeft, offsetTop], isNew: true };
      this.#dab();
      this.#stroke = null;
      return;
    }
    const [right, down] = ARROWS[event.key].map((step) => step * DRAW_GAP_PX);
    const within = (pixel, most) => `${Math.min(Math.max(pixel, 0), most)}px`;
    this.cursor.style.left = within(offsetLeft + right, this.sheet.clientWidth);
    this.cursor.style.top = within(offsetTop + down, this.sheet.clientHeight);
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
    const send = (action) => () => this.plot.emit({ action });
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
    channel.hold();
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
    const { left, top, width, height, valueAt } = areasOf(this.graph).xy;
    const holds = ([x, y]) => x >= left && x <= left + width && y >= top && y <= top + height;
    const onCanvas = spots.filter(holds);
    if (!onCanvas.length) return;
    this.plot.emit({
      action: erasing ? "erase" : "add",
      label: this.#label,
      points: onCanvas.map((spot) => valueAt(...spot)),
      radius: Math.abs(valueAt(NOZZLE_PX, 0)[0] - valueAt(0, 0)[0]),
      begins: this.#stroke.isNew,
    });
    this.#stroke.isNew = false;
    if (!erasing) onCanvas.forEach((spot) => this.#showPending(spot));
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
    this.pending.append(dot);
  }

  #pixel(event) {
    const box = this.graph.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }
}
