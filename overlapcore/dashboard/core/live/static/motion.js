// Draws a figure's scatter traces on a canvas over Plotly's axes, far faster than Plotly's SVG.
// A point with an id glides to its new place. One that comes or goes fades.
import { element, piecesOf } from "./dom.js";
import { at, drawLine, penOf, stampOf } from "./marks.js";

const GLIDE_MS = 140;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const subplotOf = ({ xaxis = "x", yaxis = "y" }) => xaxis + yaxis;

// Plotly has no public call for a plot's area, so it is measured from the rectangle drawn over it.
export function areasOf(graph) {
  const areas = {};
  for (const rectangle of graph.querySelectorAll(".nsewdrag")) {
    const { subplot } = rectangle.dataset;
    const [left, top, width, height] = ["x", "y", "width", "height"].map((name) =>
      Number(rectangle.getAttribute(name)),
    );
    const [, across, up] = subplot.match(/x(\d*)y(\d*)/);
    const [[x0, x1], [y0, y1]] = [`xaxis${across}`, `yaxis${up}`].map((a) => graph.layout[a].range);
    areas[subplot] = {
      ...{ left, top, width, height },
      across: (x) => left + (((x ?? NaN) - x0) / (x1 - x0)) * width,
      down: (y) => top + ((y1 - (y ?? NaN)) / (y1 - y0)) * height,
      valueAt: (x, y) => [x0 + ((x - left) / width) * (x1 - x0), y1 - ((y - top) / height) * (y1 - y0)],
    };
  }
  return areas;
}

export class Motion {
  canvas = element("canvas", { className: "live-canvas", ariaHidden: "true" });
  // By subplot and id: where each point is going, and where and how solid it was on setting out.
  #points = new Map();
  #began = 0;
  #settled = true;

  // The traces to show from now on. Without `glide`, their points are there at once.
  aim(traces, glide) {
    const before = glide && !calm.matches ? this.#points : null;
    const progress = this.#progress();
    this.traces = traces;
    this.#points = new Map();
    this.#settled = true;
    const track = (key, end) => {
      const old = before?.get(key);
      const start = old ? between(old, progress) : { ...end, opacity: before ? 0 : 1 };
      if (end.opacity === 0 && start.opacity < 0.05) return;
      this.#settled &&= start.x === end.x && start.y === end.y && start.opacity === end.opacity;
      this.#points.set(key, { start, end });
    };
    for (const trace of traces) {
      const subplot = subplotOf(trace);
      trace.ids?.forEach((id, index) => {
        const end = { x: trace.x[index], y: trace.y[index], opacity: 1, trace };
        if (!this.#points.has(subplot + id)) track(subplot + id, end);
      });
    }
    for (const [key, { end }] of before ?? []) {
      if (!this.#points.has(key)) track(key, { ...end, opacity: 0 });
    }
    // The first frame is already a step on its way.
    this.#began = performance.now() - 16;
  }

  get gliding() {
    return this.#progress() < 1;
  }

  draw(areas, { width, height, template }) {
    const pen = penOf(this.canvas, width, height);
    const progress = this.#progress();
    const inArea = (trace, draw) => {
      const area = areas[subplotOf(trace)];
      if (!area) return;
      pen.save();
      pen.beginPath();
      pen.rect(area.left, area.top, area.width, area.height);
      if (trace.cliponaxis !== false) pen.clip();
      draw(area);
      pen.restore();
    };
    const leaving = [...this.#points.values()].filter(({ end }) => !end.opacity && progress < 1);
    for (const [trace, points] of Map.groupBy(leaving, ({ end }) => end.trace)) {
      inArea(trace, ({ across, down }) => {
        const stamp = stampOf(pen, trace.marker, 0);
        for (const point of points) {
          const { x, y, opacity } = between(point, progress);
          stamp(across(x), down(y), opacity);
        }
      });
    }
    for (const trace of this.traces) {
      inArea(trace, (area) => this.#drawTrace(pen, trace, area, progress, template.layout.font));
    }
  }

  #drawTrace(pen, trace, { across, down }, progress, font) {
    const { mode, marker, ids, text } = trace;
    const subplot = subplotOf(trace);
    if (mode.includes("lines")) drawLine(pen, trace, trace.x.map(across), trace.y.map(down));
    if (mode === "lines") return;
    const isUniform = marker && !Object.values(marker).some(Array.isArray);
    const stamp = isUniform && stampOf(pen, marker, 0);
    trace.x.forEach((own, i) => {
      const point = ids && progress < 1 && this.#points.get(subplot + ids[i]);
      const { x, y, opacity } = point ? between(point, progress) : { x: own, y: trace.y[i] };
      if (x === null || y === null) return;
      if (mode.includes("markers")) (stamp || stampOf(pen, marker, i))(across(x), down(y), opacity);
      if (mode.includes("text")) drawText(pen, trace, at(text, i), across(x), down(y), font);
    });
  }

  #progress() {
    if (this.#settled) return 1;
    return 1 - (1 - Math.min((performance.now() - this.#began) / GLIDE_MS, 1)) ** 2;
  }
}

function between({ start, end }, progress) {
  const part = (name) => start[name] + progress * (end[name] - start[name]);
  return progress < 1 ? { x: part("x"), y: part("y"), opacity: part("opacity") } : end;
}

function drawText(pen, { textfont, textposition = "" }, markup, x, y, font) {
  const { family, size, color } = { ...font, ...textfont };
  pen.font = `${markup.startsWith("<b>") ? "bold " : ""}${size}px ${family}`;
  pen.fillStyle = color;
  pen.textBaseline = "middle";
  pen.textAlign = { "middle left": "right", "middle right": "left" }[textposition] ?? "center";
  pen.fillText(piecesOf(markup).join(""), x, y);
}
