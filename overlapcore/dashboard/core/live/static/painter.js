// Puts figures on one graph. While only points, lines and labels change, they are drawn on a canvas.
// At rest Plotly takes over again, for hovering and zooming.
import { element, piecesOf } from "./dom.js";
import { Motion, areasOf } from "./motion.js";

// A saved web page has Plotly already.
if (!window.Plotly) {
  await new Promise((onload, onerror) => {
    const src = new URL("plotly.min.js", import.meta.url);
    document.head.append(element("script", { src, onload, onerror }));
  });
}
export const { Plotly } = window;

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };

const axisNames = (layout) => [
  ...new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis\d/.test(key))]),
];

const hasFixedRanges = (layout) => axisNames(layout).every((axis) => layout[axis]?.range);

// All that gives a figure's axes their meaning. Without fixed ranges, that includes its points.
export function axesOf(data, layout) {
  const points = hasFixedRanges(layout) ? [] : data.map(({ x, y }) => [x, y]);
  return [axisNames(layout).map((axis) => layout[axis]), points];
}

const suitsCanvas = ({ type, mode, x, error_x, error_y, texttemplate }) =>
  type === "scatter" && mode && Array.isArray(x) && !(error_x || error_y || texttemplate);

// All that the canvas cannot change, or null if it cannot draw this figure.
function frameOf(data, layout) {
  const isLinear = axisNames(layout).every((axis) => !layout[axis]?.type);
  const others = data.filter((trace) => !suitsCanvas(trace));
  if (!isLinear || !hasFixedRanges(layout) || others.some(({ type }) => type === "scatter")) return null;
  const labels = layout.annotations?.map((each) => ({ ...each, text: piecesOf(each.text).length }));
  return JSON.stringify([others, { ...layout, annotations: labels }]);
}

export class Painter {
  #motion = new Motion();
  #figure = null;
  #frame = null; // Of the figure that Plotly has.
  #plotlyIsBehind = false;
  #plotlyIsBusy = false;
  #isNew = false;
  #moving = false;
  #request = null;
  #areas = null;
  #wasGliding = false;
  #skipsFrame = false;

  constructor(stage, { onDrawn, onRest, onClick }) {
    Object.assign(this, { stage, onDrawn, onRest, onClick });
    this.graph = element("div", { className: "live-graph", role: "img" });
    stage.append(this.graph, this.#motion.canvas);
  }

  get busy() {
    return this.#plotlyIsBusy || (this.#plotlyIsBehind && !this.#moving);
  }

  // Of the figures that come between two frames, only the last is drawn.
  show(data, layout, { glide }) {
    const frame = frameOf(data, layout);
    const fits = frame !== null && frame === this.#figure?.frame;
    this.#figure = { data, layout, frame };
    this.#motion.aim(data.filter(suitsCanvas), glide && fits);
    this.#isNew = this.#plotlyIsBehind = true;
    this.#schedule();
  }

  // While the hand moves, Plotly is left alone if at all possible.
  set moving(moving) {
    this.#moving = moving;
    this.#schedule();
  }

  close() {
    cancelAnimationFrame(this.#request);
    this.#plotlyIsBehind = false;
    Plotly.purge(this.graph);
  }

  #schedule() {
    if (this.#request || this.#plotlyIsBusy || !this.#plotlyIsBehind) return;
    this.#request = requestAnimationFrame(() => {
      this.#request = null;
      const fits = this.#frame !== null && this.#frame === this.#figure.frame;
      if (fits && (this.#moving || this.#motion.gliding)) this.#drawOnCanvas();
      else this.#drawInPlotly();
    });
  }

  #drawOnCanvas() {
    const { layout } = this.#figure;
    this.#areas ??= areasOf(this.graph);
    const gliding = this.#motion.gliding;
    // A glide takes every other frame, which leaves the processor to a server on the same machine.
    this.#skipsFrame = gliding && !this.#isNew && !this.#skipsFrame;
    if (this.#isNew || (this.#wasGliding && !this.#skipsFrame)) this.#motion.draw(this.#areas, layout);
    this.#wasGliding = gliding;
    this.stage.classList.toggle("live-moving", true);
    if (this.#isNew) {
      this.#isNew = false;
      layout.annotations?.forEach(({ text }, index) => this.#relabel(index, text));
      this.onDrawn();
    }
    if (gliding) this.#schedule();
  }

  // Plotly would redraw the whole figure to change a title.
  #relabel(index, markup) {
    const label = this.graph.querySelector(`.annotation[data-index="${index}"] text`);
    if (!label) return;
    const nodes = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
    for (const piece of piecesOf(markup)) {
      const node = nodes.nextNode();
      if (node && node.data !== piece) node.data = piece;
    }
  }

  async #drawInPlotly() {
    const { data, layout, frame } = this.#figure;
    const isNew = this.#isNew;
    this.#isNew = this.#plotlyIsBehind = false;
    this.#plotlyIsBusy = true;
    // Plotly writes into what it is given, and would match points by their ids.
    const traces = data.map(({ ids, ...trace }) => trace);
    const figure = [this.graph, traces, structuredClone({ ...layout, showlegend: false }), CONFIG];
    try {
      if (layout.uirevision === this.graph.layout?.uirevision) await Plotly.react(...figure);
      else {
        // Redrawn in place, a figure would inherit a zoom, or an axis's type or direction.
        await Plotly.newPlot(...figure);
        this.graph.on("plotly_click", ({ points }) => this.onClick(points[0]));
      }
      [this.#frame, this.#areas] = [frame, null];
      this.stage.classList.remove("live-moving");
      if (isNew) this.onDrawn();
    } finally {
      this.#plotlyIsBusy = false;
      this.#schedule();
      this.onRest();
    }
  }
}
