// Puts figures on one graph. When only points and lines have moved, it redraws just those
// traces and leaves the axes and the legend alone, which is several times quicker.
import { element } from "./dom.js";

await new Promise((onload, onerror) => {
  const src = new URL("plotly.min.js", import.meta.url);
  document.head.append(element("script", { src, onload, onerror }));
});
export const { Plotly } = window;

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
const AT_ONCE = { transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

function axisNames(layout) {
  return ["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis\d/.test(key))];
}

function hasFixedRanges(layout) {
  return axisNames(layout).every((axis) => layout[axis]?.range);
}

// All that gives a figure's axes their meaning. Without fixed ranges, that includes its points.
export function axesOf(data, layout) {
  const points = hasFixedRanges(layout) ? [] : data.map(({ x, y }) => [x, y]);
  return [axisNames(layout).map((axis) => layout[axis]), points];
}

// Everything but the coordinates, or null if new coordinates could change anything else.
function frameOf(data, layout) {
  const isPlain = ({ type, x, y }) => type === "scatter" && Array.isArray(x) && Array.isArray(y);
  if (!hasFixedRanges(layout) || !data.length || !data.every(isPlain)) return null;
  // Plotly takes an empty trace off the plot and out of the legend.
  const styles = data.map(({ x, y, customdata, ...style }) => [style, x.length > 0]);
  return JSON.stringify([styles, layout]);
}

export class Painter {
  #frame = null;
  #busy = false;
  #waiting = null;

  constructor(graph, onDrawn, onClick) {
    this.graph = graph;
    this.onClick = onClick;
    this.onDrawn = onDrawn;
  }

  // Of the figures that arrive while one is being drawn, only the last is drawn.
  async draw(data, layout) {
    this.#waiting = { data, layout };
    if (this.#busy) return;
    this.#busy = true;
    try {
      while (this.#waiting) await this.#drawWaiting();
    } finally {
      this.#busy = false;
    }
  }

  close() {
    this.#waiting = null;
    Plotly.purge(this.graph);
  }

  #drawWaiting() {
    const { data, layout } = this.#waiting;
    const before = this.#frame;
    this.#waiting = null;
    this.#frame = frameOf(data, layout);
    if (this.#frame && this.#frame === before) return this.#move(data);
    // Plotly writes into what it is given, and a film shows each figure many times.
    const traces = data.map((trace) => ({ ...trace }));
    const figure = [this.graph, traces, structuredClone(layout), CONFIG];
    const sameAxes = layout.uirevision === this.graph.layout?.uirevision;
    if (sameAxes) return Plotly.react(...figure).then(this.onDrawn);
    // Redrawn in place, a figure would inherit a zoom, or an axis's type or direction.
    return Plotly.newPlot(...figure).then(() => {
      this.graph.on("plotly_click", ({ points }) => this.onClick(points[0]));
      this.onDrawn();
    });
  }

  #move(data) {
    const shown = this.graph.data;
    const same = (a, b) => a.length === b.length && a.every((value, i) => value === b[i]);
    const hasMoved = (i) => !same(data[i].x, shown[i].x) || !same(data[i].y, shown[i].y);
    // An unbroken run, because Plotly would stack the redrawn traces over any skipped between them.
    const all = [...data.keys()];
    const traces = all.slice(all.findIndex(hasMoved), all.findLastIndex(hasMoved) + 1);
    // Hover text needs no drawing, and Plotly rereads it for every trace.
    data.forEach(({ customdata }, i) => customdata && (shown[i].customdata = customdata));
    const moved = traces.map((i) => ({ x: data[i].x, y: data[i].y }));
    this.graph.once("plotly_animatingframe", this.onDrawn);
    return Plotly.animate(this.graph, { data: moved, traces }, AT_ONCE);
  }
}
