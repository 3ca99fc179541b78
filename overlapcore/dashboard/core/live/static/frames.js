// In a saved web page this stands in for channel.js: every scene is in the file. See handout.py.
import { Hand } from "./hand.js";

const { start, packed } = JSON.parse(document.getElementById("frames").textContent);
const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const frames = (await new Response(unpacked).text()).split("\n");

class Frames extends Hand {
  // The plot's first message, as the server would send it.
  opening = new TextEncoder().encode(`0\n${frames[start]}`);
  #time = 0;

  setValue(key, text, position) {
    this.moved();
    this.tell("plot", { time: ++this.#time, json: frames[position] });
  }
}

export const channel = new Frames();
