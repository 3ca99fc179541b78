// The live plot. It is built once per place on the page; each message only redraws it.
import { writeAddress } from "./address.js";
import { Brush } from "./brush.js";
import { Channel } from "./channel.js";
import { Player, Slider, showReadouts } from "./controls.js";
import { button, element, setText } from "./dom.js";
import { Painter, Plotly, axesOf } from "./painter.js";
import { SceneEndpoint } from "./scene_endpoint.js";
import { readTheme, recolour, template } from "./theme.js";

const LATE_MS = 900;

// After a restart of the server, the canvas goes while its painting is restored. Strokes wait here.
let interrupted = null;

class LivePlot {
  sliders = [];
  draws = 0;
  resets = 0;
  path = location.pathname;

  constructor(parent) {
    this.channel = new Channel(
      (request) => this.send(request),
      () => this.showBusy(),
    );
    this.sceneEndpoint = new SceneEndpoint((json) => {
      this.scenes = [this.parse(json)];
      this.draw();
    });
    this.graph = element("div", { className: "live-graph", role: "img" });
    this.painter = new Painter(
      this.graph,
      () => (this.root.dataset.draws = ++this.draws),
      (point) => this.pick(point),
    );
    this.stage = element("div", { className: "live-stage" }, this.graph);
    this.controls = element("div", { className: "live-controls" });
    this.readouts = element("div", { className: "live-readouts" });
    this.caption = element("p", { className: "live-caption" });
    const actions = element(
      "span",
      { className: "live-actions" },
      button("Reset view", "Drag on the plot to zoom; this undoes it", () => this.resetView()),
      button("SVG", "Download this figure as SVG", () => this.download("svg")),
      button("PNG", "Download this figure as PNG", () => this.download("png")),
    );
    this.panel = element("div", { className: "live-panel" }, this.controls, this.readouts);
    const body = element("div", { className: "live-body" }, this.stage, this.panel);
    const foot = element("div", { className: "live-foot" }, this.caption, actions);
    this.root = element("div", { className: "live-plot" }, body, foot);
    parent.append(this.root);

    this.controls.addEventListener("focusout", () => this.channel.pause());
    this.root.onpointerleave = () => this.channel.pointerDown || this.channel.pause();
    this.controls.onpointerdown = () => {
      this.channel.press();
      const lifted = new AbortController();
      for (const type of ["pointerup", "pointercancel"]) {
        const release = () => (lifted.abort(), this.channel.release(), this.channel.pause());
        window.addEventListener(type, release, { signal: lifted.signal });
      }
    };
    this.resizer = new ResizeObserver(([{ contentRect }]) => {
      const width = Math.round(contentRect.width);
      if (width === 0 || width === this.width) return;
      this.width = width;
      this.draw();
    });
    this.resizer.observe(this.stage);
  }

  update(bytes) {
    this.theme = readTheme(this.root);
    this.template = template(this.theme);
    this.message = this.parse(new TextDecoder().decode(bytes));
    const { key, height, scenes, replyTo, pageIsBehind, address, sceneToken } = this.message;
    Object.assign(this.root.dataset, { key, picks: this.message.picks });
    this.stage.style.height = `${height}px`;
    // Send the next request first: the server then works on the next value while this one is drawn.
    this.channel.acknowledge(replyTo, pageIsBehind);
    this.updateControls();
    if (replyTo) writeAddress(address);
    if (sceneToken && this.channel.ahead) return; // The picture shown is already newer.
    this.sceneEndpoint.cancel();
    this.scenes = scenes;
    this.dataKey = this.message.dataKey ?? this.dataKey;
    this.draw();
  }

  parse(json) {
    return JSON.parse(recolour(json, this.theme));
  }

  slide(key, value) {
    const token = this.message.sceneToken;
    this.channel.setValue(key, value, { hold: Boolean(token) });
    const values = this.sliders.map((slider) => [slider.spec.key, slider.value]);
    if (token) this.sceneEndpoint.ask(token, values);
  }

  updateControls() {
    const { sliders, film, brush, scenes } = this.message;
    const serverIsUpToDate = this.channel.idle && !this.channel.pointerDown;
    for (const gone of this.sliders.splice(sliders.length)) gone.root.remove();
    sliders.forEach((spec, index) => {
      if (!this.sliders[index]) {
        this.sliders[index] = new Slider((key, value) => this.slide(key, value));
        this.controls.append(this.sliders[index].root);
      }
      this.sliders[index].update(spec, serverIsUpToDate);
    });

    if (film && !this.player) {
      const report = (key, value) => this.channel.setValue(key, value);
      this.player = new Player(() => this.draw(), report);
      this.controls.prepend(this.player.root);
    } else if (!film) this.dropPlayer();
    this.player?.update(film, serverIsUpToDate);

    if (brush && !this.brush) {
      this.brush = new Brush(this.graph, this.channel);
      this.stage.append(this.brush.sheet);
      this.root.prepend(this.brush.toolbar);
      if (interrupted) this.channel.takeOver(interrupted);
      interrupted = null;
    } else if (!brush) this.dropBrush();
    this.brush?.update(brush);

    this.panel.hidden = !(sliders.length || film || scenes[0].readouts.length);
  }

  draw() {
    if (!this.width || !this.scenes) return;
    const { height } = this.message;
    const { data, layout, caption, readouts } = this.scenes[this.player?.slider.position ?? 0];
    setText(this.caption, caption);
    this.graph.ariaLabel = caption;
    showReadouts(this.readouts, readouts);
    // A zoom lasts as long as this does.
    const uirevision = JSON.stringify([this.resets, this.dataKey, axesOf(data, layout)]);
    const { width, template } = this;
    this.painter.draw(data, { ...layout, width, height, template, uirevision });
  }

  showBusy() {
    this.root.dataset.busy = this.channel.busy;
    this.root.classList.remove("live-late");
    clearTimeout(this.lateTimer);
    if (this.channel.idle) return;
    this.lateTimer = setTimeout(() => this.root.classList.add("live-late"), LATE_MS);
  }

  pick({ x, y, customdata }) {
    if (this.message.picks) this.channel.emit({ kind: "pick", x, y, customdata });
  }

  resetView() {
    this.resets += 1;
    this.draw();
  }

  download(format) {
    const { key, height } = this.message;
    const scale = format === "png" ? 3 : 1;
    Plotly.downloadImage(this.graph, { format, filename: key, width: this.width, height, scale });
  }

  dropPlayer() {
    this.player?.close();
    this.player?.root.remove();
    this.player = null;
  }

  dropBrush() {
    this.brush?.close();
    this.brush?.sheet.remove();
    this.brush?.toolbar.remove();
    this.brush = null;
  }

  close() {
    const stillHere = location.pathname === this.path;
    if (this.brush && stillHere && !this.channel.idle) interrupted = this.channel;
    this.dropPlayer();
    this.dropBrush();
    this.channel.close();
    this.sceneEndpoint.cancel();
    this.resizer.disconnect();
    this.painter.close();
    this.root.remove();
  }
}

const plots = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!plots.has(parentElement)) plots.set(parentElement, new LivePlot(parentElement));
  const plot = plots.get(parentElement);
  const send = (request) => setStateValue("request", request);
  plot.send = send;
  plot.update(data);
  return () => {
    // Streamlit also cleans up after a call that a newer one overtook while this module loaded.
    if (plot.send !== send) return;
    plots.delete(parentElement);
    plot.close();
  };
}
