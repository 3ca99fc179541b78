// Pointing at a row rings it in every panel, and shows its cells. See fits/pointing.py.
import { element } from "./dom.js";
import { drawMarker, penOf } from "./marks.js";
import { areasOf, subplotOf } from "./motion.js";

// A trace whose hover text starts with each row's heading.
export function withHeadings(trace, cells) {
  if (!cells || trace.hoverinfo === "skip" || !trace.ids?.some((id) => cells[id])) return trace;
  const lines = (id, index) => [cells[id]?.[0], trace.hovertext?.[index]].filter(Boolean).join("<br>");
  return { ...trace, hovertext: trace.ids.map(lines), hoverinfo: "text" };
}

export class Pointer {
  canvas = element("canvas", { className: "live-rings", ariaHidden: "true", hidden: true });

  // `onCells` gets the row's cells, or nothing when the pointer leaves it.
  constructor(onCells) {
    this.onCells = onCells;
  }

  ring({ curveNumber, pointNumber }, { data, layout, cells }, graph) {
    const id = data[curveNumber]?.ids?.[pointNumber];
    if (id === undefined) return this.clear();
    const [pen, areas] = [penOf(this.canvas, layout.width, layout.height), areasOf(graph)];
    const color = layout.template.layout.font.color;
    const marker = { symbol: "circle-open", size: 24, color, line: { width: 3 } };
    let rings = 0;
    for (const trace of data) {
      const [index, area] = [trace.ids?.indexOf(id) ?? -1, areas[subplotOf(trace)]];
      if (index < 0 || !area) continue;
      drawMarker(pen, marker, 0, area.across(trace.x[index]), area.down(trace.y[index]));
      rings += 1;
    }
    this.canvas.dataset.rings = rings;
    this.canvas.hidden = false;
    this.onCells(cells?.[id]?.[1]);
  }

  clear() {
    if (this.canvas.hidden) return;
    this.canvas.hidden = true;
    this.onCells();
  }
}
