// A figure's legend as HTML above the plot, where it can wrap. Pressing a key picks out its trace.
import { element, piecesOf } from "./dom.js";
import { drawLine, drawMarker, penOf } from "./marks.js";

const [WIDTH, HEIGHT] = [30, 20];
const LARGEST_MARKER = 14;

function keysOf(data, layout) {
  const named = data.filter(
    ({ type, name, showlegend, x }) =>
      ["scatter", "bar"].includes(type) && name && showlegend !== false && x?.length !== 0,
  );
  if (!(layout.showlegend ?? named.length > 1)) return [];
  const rank = ({ legendrank = 1000 }) => legendrank;
  return named
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ type, name, legendgroup, mode = "lines", marker, line, fill, fillcolor }) => {
      const look = type === "bar" ? { mode: "markers", marker: { ...marker, symbol: "square" } } : {};
      return { name, group: legendgroup ?? name, mode, marker, line, fill, fillcolor, ...look };
    });
}

function swatch(key) {
  const canvas = element("canvas", { ariaHidden: "true" });
  const hasLine = key.mode.includes("lines");
  const width = hasLine && !key.fill ? WIDTH : HEIGHT;
  const pen = penOf(canvas, width, HEIGHT);
  if (key.fill) drawLine(pen, key, [2, 18, 18, 2], [3, 3, 17, 17]);
  else if (hasLine) drawLine(pen, key, [1, width - 1], [HEIGHT / 2, HEIGHT / 2]);
  if (key.mode.includes("markers") && key.marker) {
    const size = Math.min(Math.max([key.marker.size ?? 13].flat()[0], 10), LARGEST_MARKER);
    drawMarker(pen, { ...key.marker, size }, 0, width / 2, HEIGHT / 2);
  }
  if (key.marker?.pattern?.shape) {
    // Stripes are cut out of a hatched bar's key.
    pen.globalCompositeOperation = "destination-out";
    pen.lineWidth = 2;
    pen.stroke(new Path2D([8, 14, 20, 26, 32].map((at) => `M${at} 0L0 ${at}`).join("")));
  }
  return canvas;
}

export class Legend {
  root = element("div", { className: "live-legend" });
  #shown = null;
  #picked = null;

  constructor(onPick) {
    this.onPick = onPick;
  }

  get names() {
    return [...this.root.children].map((entry) => entry.textContent);
  }

  // Returns the traces, with all but the picked one faded.
  update(data, layout) {
    const keys = keysOf(data, layout);
    const canPick = layout.legend?.itemclick !== false;
    const shown = JSON.stringify([keys, canPick]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      if (!keys.some(({ group }) => group === this.#picked)) this.#picked = null;
      this.root.replaceChildren(...keys.map((key) => this.#entry(key, canPick)));
    }
    const isPicked = ({ legendgroup, name }) => (legendgroup ?? name) === this.#picked;
    if (this.#picked === null) return data;
    return data.map((trace) => (isPicked(trace) ? trace : { ...trace, opacity: 0.15 }));
  }

  #entry(key, canPick) {
    const entry = element(canPick ? "button" : "span", {}, swatch(key), piecesOf(key.name).join(""));
    if (!canPick) return entry;
    entry.ariaPressed = key.group === this.#picked;
    entry.title = "Pick this out";
    entry.onclick = () => {
      this.#picked = key.group === this.#picked ? null : key.group;
      for (const each of this.root.children) each.ariaPressed = each === entry && this.#picked !== null;
      this.onPick();
    };
    return entry;
  }
}
