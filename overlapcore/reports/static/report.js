// Draws each figure as two SVG images, a wide one and one for phones. An image scales with the
// paper, where a live plot would be clipped.
const MARGIN = { l: 60, r: 14, t: 10, b: 48 };
const CONFIG = { staticPlot: true, typesetMath: false };
// Labels beside a plot were measured for the dashboard's font, which is narrower.
const LABELS_WIDER_BY = 1.14;

async function image(data, layout, className, alt) {
  const stage = Object.assign(document.createElement("div"), { className: "stage" });
  document.body.append(stage);
  const font = { family: "Arial, sans-serif", size: 14, color: "#1b1b1f", ...layout.font };
  const legend = { ...layout.legend, orientation: "h", x: 0, y: 1.01, yanchor: "bottom" };
  const margin = { ...MARGIN, ...layout.margin };
  margin.r *= LABELS_WIDER_BY;
  await Plotly.newPlot(stage, data, { ...layout, font, legend, margin }, CONFIG);
  // The legend wraps, and must not take its room from the plot.
  const room = stage.querySelector(".legend")?.getBoundingClientRect().height ?? 0;
  const size = { width: layout.width, height: Math.round(layout.height + room) };
  const src = await Plotly.toImage(stage, { format: "svg", ...size });
  Plotly.purge(stage);
  stage.remove();
  return Object.assign(new Image(), { src, className, alt });
}

const figures = JSON.parse(document.getElementById("figures").textContent);
const captions = document.querySelectorAll("figcaption");
await Promise.all(
  figures.flatMap(({ data, layouts }, at) =>
    Object.entries(layouts).map(async ([kind, layout]) =>
      captions[at].before(await image(structuredClone(data), layout, kind, captions[at].textContent)),
    ),
  ),
);
document.body.dataset.drawn = "true";
