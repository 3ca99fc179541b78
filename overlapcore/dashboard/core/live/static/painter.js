// Puts figures on one graph. While only points, lines and labels change, they are drawn on a canvas.
// At rest Plotly takes over again, for hovering and zooming.
import { element, piecesOf } from "./dom.js";
import { Motion, areasOf } from "./motion.js";
import { Pointer, withHeadings } from "./pointer.js";
import { axisNames, rangesOf, zoomOf, zoomed } from "./zoom.js";

const RETRY_MS = 1500;
let plotlyLoaded = null;

// A saved web page has Plotly already. After a cut, this tries again until it comes.
function loadPlotly(onload) {
  if (window.Plotly) return onload();
  const script = element("script", { src: new URL("../plotly/plotly.min.js", import.meta.url), onload });
  script.onerror = () => (script.remove(), setTimeout(loadPlotly, RETRY_MS, onload));
  document.head.append(script);
}

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };

const hasFixedRanges = (layout) => axisNames(layout).every((axis) => layout[axis]?.range);

// All that gives a figure's axes their meaning. Without fixed ranges, that includes its points.
function axesOf(data, layout) {
  const points = hasFixedRanges(layout) ? [] : data.map(({ x, y }) => [x, y]);
  return [axisNames(layout).map((axis) => layout[axis]), points];
}

// A short name for the axes, which is the same in any theme and on any screen.
export function digestOf({ data, layout }) {
  const [axes, points] = axesOf(data, layout);
  const rounded = (_, value) => value?.toPrecision?.(3) ?? value;
  const text = JSON.stringify([axes.map((axis) => [axis?.title?.text, axis?.range]), points], rounded);
  return [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 0).toString(36);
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
  #pointer;
  #figure = null;
  #frame = null; // Of the figure that Plotly has.
  #drawn = null; // Its axes and zoom, and the axes' whole ranges.
  #plotlyIsBehind = false;
  #plotlyIsBusy = false;
  #isNew = false;
  #moving = false;
  #request = null;
  #areas = null;
  #wasGliding = false;
  #skipsFrame = false;

  constructor(stage, { onDrawn, onRest, onClick, onZoom, onCells }) {
    Object.assign(this, { stage, onDrawn, onRest, onClick, onZoom });
    this.#pointer = new Pointer(onCells);
    this.graph = element("div", { className: "live-graph", role: "img" });
    plotlyLoaded ??= new Promise(loadPlotly);
    stage.append(this.graph, this.#motion.canvas, this.#pointer.canvas);
  }

  get busy() {
    return this.#plotlyIsBusy || (this.#plotlyIsBehind && !this.#moving);
  }

  // Of the figures that come between two frames, only the last is drawn.
  show(data, layout, { glide, zoom, cells }) {
    const frame = frameOf(data, { ...layout, zoom });
    const fits = frame !== null && frame === this.#figure?.frame;
    this.#figure = { data, layout, frame, zoom, cells };
    this.#pointer.clear();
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
    this.#figure = null;
    window.Plotly?.purge(this.graph);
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
    // Plotly puts an empty node before a tag that opens the text.
    const nodes = document.createTreeWalker(label, NodeFilter.SHOW_TEXT, ({ length }) =>
      length ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP,
    );
    for (const piece of piecesOf(markup)) {
      const node = nodes.nextNode();
      if (node && node.data !== piece) node.data = piece;
    }
  }

  async #drawInPlotly() {
    this.#plotlyIsBusy = true;
    await plotlyLoaded;
    if (!this.#figure) return;
    const { data, layout, frame, zoom, cells } = this.#figure;
    const isNew = this.#isNew;
    this.#isNew = this.#plotlyIsBehind = false;
    // Plotly writes into what it is given, and would match points by their ids.
    const traces = data.map((trace) => withHeadings(trace, cells)).map(({ ids, ...trace }) => trace);
    const figure = (shown) => [this.graph, traces, structuredClone({ ...shown, showlegend: false }), CONFIG];
    const view = JSON.stringify([axesOf(data, layout), zoom]);
    try {
      const isOther = view !== this.#drawn?.view;
      if (isOther) {
        // Redrawn in place, a figure would inherit a zoom, or an axis's type or direction.
        await Plotly.newPlot(...figure(layout));
        const whole = rangesOf(this.graph);
        this.#drawn = { view, whole };
        this.graph.on("plotly_click", ({ points }) => this.onClick(points[0]));
        this.graph.on("plotly_hover", ({ points }) => this.#pointer.ring(points[0], this.#figure, this.graph));
        this.graph.on("plotly_unhover", () => this.#pointer.clear());
        this.graph.on("plotly_relayout", (changes) => {
          if (Object.keys(changes).length) this.onZoom(zoomOf(rangesOf(this.graph), whole));
        });
        this.graph.on("plotly_doubleclick", () => this.onZoom(""));
      }
      if (zoom || !isOther) await Plotly.react(...figure(zoomed(layout, zoom, this.#drawn.whole)));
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
