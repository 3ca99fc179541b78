// A ring on a plot with logarithmic axes. It stands at two sliders' values, and dragging moves them.
import { channel } from "./channel.js";
import { element } from "./dom.js";
import { areasOf } from "./motion.js";
import { trackOf } from "./sliders.js";

export class Marker {
  #closed = new AbortController();
  #isDragged = false;

  constructor({ stage, painter }) {
    this.graph = painter.graph;
    this.ring = element("i", { className: "live-marker", hidden: true });
    stage.append(this.ring);
    const listen = (target, type, listener) => target.addEventListener(type, listener, this.#closed);
    listen(stage, "pointerdown", (event) => this.#begin(event));
    listen(stage, "pointerup", (event) => event.button === 0 && this.#isInside(event) && this.#moveTo(event));
    listen(window, "pointermove", (event) => this.#isDragged && this.#moveTo(event));
    for (const type of ["pointerup", "pointercancel"]) listen(window, type, () => this.#end());
    for (const type of ["state", "value"]) listen(channel, type, () => this.place());
  }

  // `x` and `y` are the sliders' keys, and `scale` is the value of a stop that is not a number.
  update(spec) {
    this.spec = spec;
    this.place();
  }

  place() {
    const area = this.#area;
    if (!area) return;
    const [x, y] = [this.spec.x, this.spec.y].map((key) => this.#position(channel.setting(key)));
    const within = (pixel, start, length) => `${Math.min(Math.max(pixel, start), start + length)}px`;
    this.ring.style.left = within(area.across(x), area.left, area.width);
    this.ring.style.top = within(area.down(y), area.top, area.height);
    this.ring.hidden = false;
  }

  close() {
    this.#end();
    this.#closed.abort();
    this.ring.remove();
  }

  get #area() {
    return this.spec && this.graph.layout && areasOf(this.graph).xy;
  }

  #position(text) {
    return Math.log10(Number(text) || this.spec.scale);
  }

  #pixel({ clientX, clientY }) {
    const box = this.graph.getBoundingClientRect();
    return [clientX - box.left, clientY - box.top];
  }

  #isInside(event) {
    const [area, [x, y]] = [this.#area, this.#pixel(event)];
    return area && x >= area.left && x <= area.left + area.width && y >= area.top && y <= area.top + area.height;
  }

  #begin(event) {
    // A finger drags only the ring, so that a swipe elsewhere scrolls the page.
    const isSwipe = event.pointerType === "touch" && event.target !== this.ring;
    if (isSwipe || event.button !== 0 || !this.#isInside(event)) return;
    this.#isDragged = true;
    channel.hold();
    this.#moveTo(event);
  }

  #end() {
    if (this.#isDragged) channel.release();
    this.#isDragged = false;
  }

  #moveTo(event) {
    const wanted = this.#area.valueAt(...this.#pixel(event));
    [this.spec.x, this.spec.y].forEach((key, axis) => {
      const stops = trackOf(key);
      const gaps = stops.map((text) => Math.abs(this.#position(text) - wanted[axis]));
      const nearest = gaps.indexOf(Math.min(...gaps));
      if (nearest >= 0 && stops[nearest] !== channel.setting(key)) channel.setValue(key, stops[nearest], nearest);
    });
  }
}
