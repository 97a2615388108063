// The history and the saved phrases.

import { RATE } from "./contract.js";
import { action, download, element, make, refill, reporting } from "./dom.js";
import { wavFile } from "./samples.js";
import { Shelf } from "./store.js";

/** @typedef {import("./contract.js").Wish & {id: string, take?: Int16Array}} Saying  With a take once it is whole. */

const HISTORY_LENGTH = 100;

const problem = element("problem", HTMLElement);

/** An id that sorts by time. */
export function newId() {
  return `${Date.now()}-${performance.now().toFixed(3)}`;
}

export class Sayings {
  /** @type {Saying[]} Oldest first. */
  history = [];
  /** @type {Saying[]} */
  phrases = [];
  /** @type {Record<"history" | "phrases", Shelf<Saying>>} */
  #shelves = { history: new Shelf("history"), phrases: new Shelf("phrases") };

  /** @param {(saying: Saying) => unknown} say */
  constructor(say) {
    this.say = say;
    const clear = () => confirm("Clear the history? Saved phrases stay.") && this.#remove("history", this.history);
    element("clear-history", HTMLElement).onclick = reporting(problem, clear);
  }

  async load() {
    [this.history, this.phrases] = await Promise.all([this.#shelves.history.all(), this.#shelves.phrases.all()]);
    this.#show();
  }

  /** @param {Saying} saying */
  async remember(saying) {
    if (!this.history.includes(saying)) this.history.push(saying);
    this.#show();
    await this.#shelves.history.put(saying);
    await this.#remove("history", this.history.slice(0, -HISTORY_LENGTH));
  }

  /** @param {Saying} saying */
  async #save(saying) {
    navigator.storage?.persist(); // or the browser may drop it all when space runs short
    const phrase = { ...saying, id: newId() };
    await this.#shelves.phrases.put(phrase);
    this.phrases.push(phrase);
    this.#show();
    element("announcement", HTMLElement).textContent = `Saved as phrase ${this.phrases.length}`;
  }

  /**
   * @param {"history" | "phrases"} list
   * @param {Saying[]} sayings
   */
  async #remove(list, sayings) {
    if (!sayings.length) return;
    await Promise.all(sayings.map(({ id }) => this.#shelves[list].remove(id)));
    this[list] = this[list].filter((saying) => !sayings.includes(saying));
    this.#show();
  }

  #show() {
    const history = this.history.toReversed().map((saying) =>
      this.#row(saying, {
        "New take": () => this.say({ ...saying, id: newId(), take: undefined }),
        ...(saying.take && { Save: () => this.#save(saying) }),
      }),
    );
    const phrases = this.phrases.map((saying) =>
      this.#row(saying, { Remove: () => confirm(`Remove “${saying.text}”?`) && this.#remove("phrases", [saying]) }),
    );
    for (const [id, rows] of Object.entries({ history, phrases })) {
      refill(element(id, HTMLElement), rows, element(`${id}-title`, HTMLElement));
    }
  }

  /**
   * @param {Saying} saying
   * @param {Record<string, () => unknown>} actions
   */
  #row(saying, actions) {
    const { text, take } = saying;
    const name =
      text
        .replace(/[^\p{L}\p{N}]+/gu, " ")
        .slice(0, 40)
        .trim() || "speech";
    const all = { ...actions, ...(take && { Download: () => download(wavFile(take, RATE, name)) }) };
    return make(
      "li",
      {},
      make("button", { className: "say", ariaLabel: `Say: ${text}`, onclick: () => this.say(saying) }, text),
      ...Object.entries(all).map(([verb, work]) => action(verb, text, reporting(problem, work))),
    );
  }
}
