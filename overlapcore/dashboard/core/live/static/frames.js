// In a saved web page this stands in for channel.js: every scene is in the file. See handout.py.
import { Hand } from "./hand.js";

const { start, zooms, packed } = JSON.parse(document.getElementById("frames").textContent);

class Frames extends Hand {
  #frames = [];
  #time = 0;

  // Gives the plot's first message, as the server would send it.
  async open() {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    this.#frames = (await new Response(unpacked).text()).split("\n");
    return new TextEncoder().encode(`0\n${this.#frames[start]}`);
  }

  // A zoom has no position.
  setValue(key, text, position) {
    this.settings.set(key, text);
    this.moved();
    if (position !== undefined) this.tell("plot", { time: ++this.#time, json: this.#frames[position] });
  }
}

export const channel = new Frames(zooms);
