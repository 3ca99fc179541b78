// Fetches the scene for the sliders' newest values without a rerun: see serve_scene in live.py.
export class SceneEndpoint {
  #wanted = null;
  #inFlight = null;

  constructor(show) {
    this.show = show;
  }

  ask(token, values) {
    this.#wanted = { token, values };
    if (!this.#inFlight) this.#fetch();
  }

  cancel() {
    this.#inFlight?.abort();
    this.#inFlight = this.#wanted = null;
  }

  async #fetch() {
    const { token, values } = this.#wanted;
    const { signal } = (this.#inFlight = new AbortController());
    this.#wanted = null;
    const url = new URL(`scene?${new URLSearchParams(values)}`, import.meta.url);
    // If this fails, the rerun at the next pause brings the picture or the reason.
    const json = await fetch(url, { signal, headers: { "scene-token": token } })
      .then((response) => response.ok && response.text())
      .catch(() => null);
    if (signal.aborted) return;
    this.#inFlight = null;
    // Send the next request first: the server then works on the next value while this one is drawn.
    if (this.#wanted) this.#fetch();
    if (json) this.show(json);
  }
}
