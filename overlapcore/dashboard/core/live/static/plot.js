// The live plot: a figure with its legend, caption, sliders and numbers. See scene.py.
import { Brush } from "./brush.js";
import { channel } from "./channel.js";
import { button, element, persistent, piecesOf, setText } from "./dom.js";
import { Legend } from "./legend.js";
import { Marker } from "./marker.js";
import { Painter, digestOf } from "./painter.js";
import { Sliders } from "./sliders.js";
import { scrollerOf } from "./streamlit.js";
import { readTheme, recolour, template } from "./theme.js";

const LATE_MS = 900;
const NARROW_PX = 480;
const SLIDER_PX = 60;
const LEAST_HEIGHT_PX = 250;
const touchOnly = matchMedia("(hover: none)");

class LivePlot {
  draws = 0;
  zoom = "";
  time = -1;
  closed = new AbortController();

  constructor(parent) {
    this.stage = element("div", { className: "live-stage" });
    this.painter = new Painter(this.stage, {
      onDrawn: () => this.showWords(),
      onRest: () => this.showBusy(),
      onClick: ({ x, y, customdata }) => this.message.picks && this.emit({ x, y, customdata }),
      onZoom: (zoom) => this.zoomTo(zoom),
      onCells: (cells) => this.showCells(cells),
    });
    this.legend = new Legend(() => this.draw());
    this.caption = element("p", { className: "live-caption" });
    this.note = element("p", { className: "live-note" });
    this.readouts = element("div", { className: "live-readouts" });
    this.downloads = ["SVG", "PNG"].map((name) =>
      button(name, `Download this figure as ${name}`, () => this.download(name.toLowerCase())),
    );
    const menu = element("span", { onclick: () => (saving.open = false) }, ...this.downloads);
    const saving = element("details", { className: "live-saving" }, element("summary", {}, "Save image"), menu);
    this.zoomOut = button("Zoom out", "Show the whole picture again", () => this.zoomTo(""));
    Object.assign(this.zoomOut, { className: "live-zoom-out", hidden: true });
    this.stage.append(this.zoomOut);
    this.panel = element("div", { className: "live-panel" });
    this.sliders = new Sliders(this.panel);
    this.panel.append(this.readouts);
    this.head = element("div", { className: "live-head" }, this.legend.root, saving);
    this.main = element("div", { className: "live-main" }, this.caption, this.head, this.stage, this.note);
    this.body = element("div", { className: "live-body" }, this.main, this.panel);
    this.root = element("div", { className: "live-plot" }, this.body);
    parent.append(this.root);

    channel.addEventListener("plot", ({ detail }) => this.receive(detail), this.closed);
    channel.addEventListener("state", () => (this.isZoomNew ? this.draw() : this.showBusy()), this.closed);
    addEventListener("resize", () => this.resize(), this.closed);
    this.resizer = new ResizeObserver(() => this.resize());
    this.resizer.observe(this.stage);
    // What is above the plot may still be loading, and it decides how much room is left.
    this.pageWatcher = new ResizeObserver(() => channel.moving || this.resize());
    this.pageWatcher.observe(parent.closest(".st-key-page") ?? parent);
  }

  update(bytes) {
    const text = new TextDecoder().decode(bytes);
    const end = text.indexOf("\n");
    this.theme = readTheme(this.root);
    this.template = template(this.theme);
    // A change of theme brings the last run's message again, though a drag may have come since.
    const run = { time: Number(text.slice(0, end)), json: text.slice(end + 1) };
    // Until the next run, a frame that has the same cells leaves them out.
    this.cells = JSON.parse(run.json).scene.layout.meta?.cells;
    this.receive(run.time >= this.time ? run : this);
    this.resize();
  }

  receive({ time, json }) {
    if (time < this.time) return;
    const message = JSON.parse(recolour(json, this.theme));
    if (message.key !== (this.message ?? message).key) return;
    const look = json.slice(json.indexOf('"scene":')) + this.theme.paper; // The scene comes last.
    const isNew = look !== this.look;
    Object.assign(this, { time, json, message, look });
    const { key, live, picks, failed, sliders, brush, scene } = message;
    for (const [name, value] of Object.entries({ key, live, picks, failed })) {
      if (this.root.dataset[name] !== String(value)) this.root.dataset[name] = value;
    }
    this.sliders.update(message);
    this.panel.hidden = !(sliders.length || scene.readouts.length);
    if (brush) this.brush ??= new Brush(this, brush.colours);
    else this.dropBrush();
    this.brush?.update(brush);
    if (!this.width) setText(this.caption, scene.caption); // It decides how much room is left.
    if (isNew) this.draw();
  }

  emit(event) {
    channel.emit({ ...event, plot: this.message.key });
  }

  resize() {
    const width = Math.floor(this.stage.getBoundingClientRect().width);
    if (!width || !this.message) return;
    if (width !== this.width) this.caption.style.minHeight = "";
    const height = Math.round(this.fittingHeight(width));
    if (width === this.width && height === this.height) return;
    Object.assign(this, { width, height });
    this.stage.style.height = `${height}px`;
    this.draw();
  }

  // Wide, a plot without a height fills the window. With its panel below, it keeps its shape.
  fittingHeight(width) {
    const { height, scene } = this.message;
    const { aspect, narrow, least = LEAST_HEIGHT_PX } = scene.layout.meta ?? {};
    const phoneAspect = width < NARROW_PX && narrow?.aspect;
    const shaped = phoneAspect ? width * phoneAspect : width * (aspect ?? 0.75) + 50;
    if (height) return phoneAspect ? shaped : height;
    const page = scrollerOf(this.root);
    const top = this.stage.getBoundingClientRect().top + page.scrollTop;
    const isStacked = getComputedStyle(this.main).display === "contents";
    const sliders = isStacked ? this.sliders.root.offsetHeight : 0;
    const room = document.documentElement.clientHeight;
    const below = Number(getComputedStyle(this.root).getPropertyValue("--pixels-below"));
    // On a phone the first sliders are in view as the page opens, and the numbers come later.
    const left = room - top - (width < NARROW_PX ? Math.min(sliders, SLIDER_PX) : sliders + below);
    return Math.min(shaped, Math.max(left, width < NARROW_PX ? (narrow?.least ?? 0.88 * width) : least));
  }

  draw() {
    if (!this.width) return;
    const { width, height, template } = this;
    const { scene, brush } = this.message;
    const { meta, ...wide } = scene.layout;
    const narrow = width < NARROW_PX ? meta?.narrow : null;
    const layout = narrow ? merged(wide, narrow.layout) : wide;
    let data = this.legend.update(scene.data, layout);
    if (narrow?.markers) data = data.map((trace) => withScaledMarkers(trace, narrow.markers));
    // The link's zoom applies only to the axes on which it was made.
    this.zoom = channel.setting(this.message.zoomKey);
    const [axes, shares = ""] = this.zoom.split("_");
    const zoom = axes && axes === digestOf(scene) ? shares : "";
    this.zoomOut.hidden = !zoom;
    // On a touch screen, a swipe scrolls the page.
    const dragmode = touchOnly.matches ? false : layout.dragmode;
    const sized = { ...layout, width, height, template, dragmode };
    this.painter.show(data, sized, { glide: !brush, zoom, cells: meta?.cells ?? this.cells });
    this.showBusy();
  }

  // Written in the frame that draws their figure, so that the two never disagree.
  showWords() {
    const { caption, note, readouts, layout, isDraft } = this.message.scene;
    this.root.classList.toggle("live-draft", isDraft);
    // A file has no caption to say that it is a draft.
    for (const each of this.downloads) each.toggleAttribute("disabled", isDraft);
    showFitted(this.caption, caption, isDraft);
    setText(this.note, note);
    this.painter.graph.ariaLabel = `${described(layout, this.legend.names)} ${caption || note}`;
    showReadouts(this.readouts, readouts);
    if (layout.meta?.marker) (this.marker ??= new Marker(this)).update(layout.meta.marker);
    this.root.dataset.draws = ++this.draws;
    this.endLateness();
  }

  // In the note's place, where they hide no panel.
  showCells(cells) {
    this.note.style.minHeight = cells ? `${this.note.offsetHeight}px` : "";
    this.note.classList.toggle("live-cells", Boolean(cells));
    setText(this.note, cells ?? this.message.scene.note);
  }

  showBusy() {
    this.painter.moving = channel.moving;
    const busy = String(channel.busy || this.painter.busy);
    if (this.root.dataset.busy !== busy) this.root.dataset.busy = busy;
    if (channel.idle) this.endLateness();
    else this.lateTimer ??= setTimeout(() => this.root.classList.add("live-late"), LATE_MS);
  }

  endLateness() {
    clearTimeout(this.lateTimer);
    this.lateTimer = null;
    this.root.classList.toggle("live-late", false);
  }

  get isZoomNew() {
    return Boolean(this.width) && this.zoom !== channel.setting(this.message.zoomKey);
  }

  zoomTo(shares) {
    channel.setValue(this.message.zoomKey, shares && `${digestOf(this.message.scene)}_${shares}`);
  }

  // On the page the legend is HTML, so a file needs Plotly's own.
  download(format) {
    const { data, layout } = this.painter.graph;
    const room = this.legend.root.offsetHeight + 30;
    const margin = { ...layout.margin, t: (layout.margin?.t ?? 30) + room };
    const legend = { yref: "container", y: 1, yanchor: "top" };
    const showlegend = this.legend.root.children.length > 0;
    const size = { width: this.width, height: this.height + room, scale: format === "png" ? 3 : 1 };
    // The page's own font is not in the file, so text laid out in it would collide.
    const font = { ...layout.font, family: "Arial, sans-serif" };
    const figure = { data, layout: { ...layout, margin, legend, showlegend, font } };
    Plotly.downloadImage(figure, { format, filename: this.message.key, ...size });
  }

  dropBrush() {
    this.brush?.close();
    this.brush = null;
  }

  close() {
    this.dropBrush();
    this.marker?.close();
    this.closed.abort();
    this.sliders.close();
    this.resizer.disconnect();
    this.pageWatcher.disconnect();
    this.painter.close();
    this.root.remove();
  }
}

// `patch` laid over `base`. Lists, such as of annotations, are patched item by item.
function merged(base, patch) {
  if (patch === undefined) return base;
  if (!base || !patch || typeof base !== "object" || typeof patch !== "object") return patch;
  const copy = Array.isArray(base) ? [...base] : { ...base };
  for (const [name, part] of Object.entries(patch)) copy[name] = merged(base[name], part);
  return copy;
}

function withScaledMarkers(trace, scale) {
  const { size, line } = trace.marker ?? {};
  if (typeof size !== "number") return trace;
  const outline = line?.width ? { line: { width: line.width * scale } } : {};
  return { ...trace, marker: merged(trace.marker, { size: size * scale, ...outline }) };
}

// What a figure draws, for those who cannot see it.
function described({ xaxis, yaxis }, names) {
  const axes = [yaxis, xaxis].map((axis) => piecesOf(axis?.title?.text ?? "").join(" ")).filter(Boolean);
  const parts = [axes.length && ` of ${axes.join(" against ")}`, names.length && `, showing ${names.join(", ")}`];
  return `A chart${parts.filter(Boolean).join("")}.`;
}

// A live caption's box keeps its height, so that the picture holds still. If an answer is too long
// for it at a readable size, the box grows and stays so. A draft soon goes, so it may be set smaller.
function showFitted(node, text, isDraft) {
  setText(node, text);
  for (const size of ["", "1rem", ...(isDraft ? ["0.9rem", "0.8rem", "0.7rem"] : [])]) {
    node.style.fontSize = size;
    if (node.scrollHeight <= node.clientHeight + 2) return;
  }
  node.style.minHeight = `${node.scrollHeight}px`;
}

function showReadouts(root, readouts) {
  while (root.children.length > readouts.length) root.lastChild.remove();
  while (root.children.length < readouts.length) {
    const heading = element("span", { className: "live-row" }, element("span"), element("b"));
    root.append(element("div", { className: "live-readout" }, heading, element("small")));
  }
  readouts.forEach(({ label, value, detail, help }, index) => {
    const readout = root.children[index];
    const [heading, small] = readout.children;
    setText(heading.children[0], label);
    setText(heading.children[1], value);
    setText(small, detail);
    if (readout.title !== help) readout.title = help;
  });
}

export default persistent(LivePlot);
