// The history and the saved phrases.

import { RATE } from "./contract.js";
import { action, download, element, make, refill, reporting } from "./dom.js";
import { wavFile } from "./samples.js";
import { Store } from "./store.js";

/** @typedef {import("./contract.js").SpeechRequest & {id: string, take?: Int16Array}} Utterance  With a take once it is whole. */

const HISTORY_LENGTH = 100;

const problem = element("problem", HTMLElement);

/** An id that sorts by time. */
export function newId() {
  return `${Date.now()}-${performance.now().toFixed(3)}`;
}

export class Utterances {
  /** @type {Utterance[]} Oldest first. */
  history = [];
  /** @type {Utterance[]} */
  phrases = [];
  /** @type {Record<"history" | "phrases", Store<Utterance>>} */
  #stores = { history: new Store("history"), phrases: new Store("phrases") };

  /** @param {(utterance: Utterance) => unknown} say */
  constructor(say) {
    this.say = say;
    const clear = () => confirm("Clear the history? Saved phrases stay.") && this.#remove("history", this.history);
    element("clear-history", HTMLElement).onclick = reporting(problem, clear);
  }

  async load() {
    [this.history, this.phrases] = await Promise.all([this.#stores.history.all(), this.#stores.phrases.all()]);
    this.#show();
  }

  /** @param {Utterance} utterance */
  async addToHistory(utterance) {
    if (!this.history.includes(utterance)) this.history.push(utterance);
    this.#show();
    await this.#stores.history.put(utterance);
    await this.#remove("history", this.history.slice(0, -HISTORY_LENGTH));
  }

  /** @param {Utterance} utterance */
  async #save(utterance) {
    navigator.storage?.persist(); // or the browser may drop it all when space runs short
    const phrase = { ...utterance, id: newId() };
    await this.#stores.phrases.put(phrase);
    this.phrases.push(phrase);
    this.#show();
    element("announcement", HTMLElement).textContent = `Saved as phrase ${this.phrases.length}`;
  }

  /**
   * @param {"history" | "phrases"} list
   * @param {Utterance[]} utterances
   */
  async #remove(list, utterances) {
    if (!utterances.length) return;
    await Promise.all(utterances.map(({ id }) => this.#stores[list].remove(id)));
    this[list] = this[list].filter((utterance) => !utterances.includes(utterance));
    this.#show();
  }

  #show() {
    const history = this.history.toReversed().map((utterance) =>
      this.#row(utterance, {
        "New take": () => this.say({ ...utterance, id: newId(), take: undefined }),
        ...(utterance.take && { Save: () => this.#save(utterance) }),
      }),
    );
    const phrases = this.phrases.map((utterance) =>
      this.#row(utterance, {
        Remove: () => confirm(`Remove “${utterance.text}”?`) && this.#remove("phrases", [utterance]),
      }),
    );
    for (const [id, rows] of Object.entries({ history, phrases })) {
      refill(element(id, HTMLElement), rows, element(`${id}-title`, HTMLElement));
    }
  }

  /**
   * @param {Utterance} utterance
   * @param {Record<string, () => unknown>} actions
   */
  #row(utterance, actions) {
    const { text, take } = utterance;
    const name =
      text
        .replace(/[^\p{L}\p{N}]+/gu, " ")
        .slice(0, 40)
        .trim() || "speech";
    const all = { ...actions, ...(take && { Download: () => download(wavFile(take, RATE, name)) }) };
    return make(
      "li",
      {},
      make("button", { className: "say", ariaLabel: `Say: ${text}`, onclick: () => this.say(utterance) }, text),
      ...Object.entries(all).map(([verb, work]) => action(verb, text, reporting(problem, work))),
    );
  }
}
