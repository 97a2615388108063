// Drives the four graphs: a voice is prepared once, and then each segment streams.

import { RATE } from "./contract.js";
import { openDownloads } from "./downloads.js";
import { fromOnset } from "./edges.js";
import { Graph, integers } from "./graph.js";
import { segments, Tokenizer } from "./text.js";

/**
 * @typedef {import("./graph.js").Tensors} Tensors
 *
 * @typedef {object} Manifest  Written by `alento export-web`, from the checkpoint's config.
 * @property {string} identity
 * @property {Record<string, number>} sizes
 * @property {string[]} languages
 * @property {number} tokenSamples
 * @property {number} tokenNoise  How many random numbers the frames of a token start from.
 * @property {number} chunkTokens
 * @property {number} lookaheadTokens
 * @property {number} contextTokens
 * @property {number} unheardSamples  The vocoder's first, which are the reference's.
 * @property {number} segmentCharacters
 * @property {number} referenceSeconds
 * @property {number} temperature
 *
 * @typedef {{key: number, samples: Float32Array, level: number}} Clip  Cropped, with its speech's level in dB.
 * @typedef {{key: number, level: number, parts: Tensors, primed: Tensors, waiting: number[]}} Voice
 * @typedef {(count: number) => Promise<number[]>} Draw  Fewer tokens than were asked for mean the end.
 */

const SLACK_SECONDS = 2.5;
const SLOWEST_LETTERS_PER_SECOND = 4;

export class Sopro {
  /** @type {Record<string, Graph>} */
  #graphs = {};
  /** @type {Tokenizer | undefined} */
  #tokenizer;
  /** @type {Voice | undefined} Only the latest, since each takes 60 MB. */
  #voice;

  /**
   * @param {Manifest} manifest
   * @param {import("./downloads.js").Tell} tell
   */
  constructor(manifest, tell) {
    this.manifest = manifest;
    this.tell = tell;
  }

  /**
   * @param {string} text
   * @param {Clip} clip
   * @param {string} language
   * @param {{temperature?: number, noise?: number, onTokens?: (tokens: number[]) => void}} [options]
   * @returns {AsyncGenerator<Float32Array | string>} Samples, and warnings.
   */
  async *speak(text, clip, language, { temperature = this.manifest.temperature, noise = 1, onTokens } = {}) {
    const tokenizer = await this.#load();
    const voice = await this.#prepare(clip, noise);
    let context = integers(voice.parts.context);
    for (const [index, segment] of segments(text, this.manifest.segmentCharacters, tokenizer).entries()) {
      const seconds = SLACK_SECONDS + (segment.match(/[\p{L}\p{N}]/gu)?.length ?? 0) / SLOWEST_LETTERS_PER_SECOND;
      const longest = Math.ceil((seconds * RATE) / this.manifest.tokenSamples);
      const prompt = { style: voice.parts.style, text: tokenizer.encode(segment, language), context };
      const [state, tokens] = [{}, /** @type {number[]} */ ([])];
      /** @type {Draw} */
      const draw = async (count) => {
        const draws = Array.from({ length: Math.min(count, longest - tokens.length) }, Math.random);
        if (!draws.length) return [];
        const inputs = { temperature: [temperature], draws };
        const drawn = await this.#graphs.language.run(tokens.length ? inputs : { ...inputs, ...prompt }, state);
        tokens.push(...integers(drawn.tokens));
        return integers(drawn.tokens);
      };
      yield* fromOnset(this.#render(voice, draw, noise), index === 0);
      if (tokens.length === longest) yield "the speech ran to its length limit, and may be cut short or run on";
      onTokens?.(tokens);
      context = tokens.slice(-this.manifest.contextTokens);
    }
  }

  async #load() {
    if (this.#tokenizer) return this.#tokenizer;
    this.tell({ label: "Getting the model ready" });
    const read = await openDownloads(this.manifest, this.tell);
    for (const name of ["voice", "acoustic", "language", "vocoder"])
      this.#graphs[name] ??= await Graph.open(name, read);
    this.#tokenizer = new Tokenizer(await new Response(await read("pieces.json")).json());
    return this.#tokenizer;
  }

  /**
   * Solves the prompt as far as what follows it makes no difference.
   * @param {Clip} clip
   * @param {number} noise
   */
  async #prepare({ key, samples, level }, noise) {
    if (this.#voice?.key === key) return this.#voice;
    this.tell({ label: "Getting the voice ready" });
    const { chunkTokens, lookaheadTokens } = this.manifest;
    const [parts, primed] = [await this.#graphs.voice.run({ samples }), {}];
    const waiting = integers(parts.promptTokens);
    const settled = Math.floor((waiting.length - lookaheadTokens) / chunkTokens) * chunkTokens;
    if (settled > 0) {
      await this.#solve(parts, waiting.splice(0, settled + lookaheadTokens), noise, primed, false);
    }
    this.#voice = { key, level, parts, primed, waiting };
    return this.#voice;
  }

  /**
   * @param {Voice} voice
   * @param {Draw} draw
   * @param {number} noise
   * @returns {AsyncGenerator<[Float32Array, boolean]>} Samples, and whether they are the last.
   */
  async *#render({ level, parts, primed, waiting }, draw, noise) {
    const [flow, vocoding, tokens] = [{ ...primed }, {}, [...waiting]];
    let unheard = this.manifest.unheardSamples;
    for (let last = false; !last; ) {
      const wanted = this.manifest.chunkTokens + (Object.keys(flow).length ? 0 : this.manifest.lookaheadTokens);
      tokens.push(...(await draw(wanted - tokens.length)));
      last = tokens.length < wanted;
      const { mel } = await this.#solve(parts, tokens.splice(0), noise, flow, last);
      const { samples } = await this.#graphs.vocoder.run({ ...parts, mel, level: [level] }, vocoding, last);
      yield [/** @type {Float32Array} */ (samples.data).slice(unheard), last];
      unheard = Math.max(0, unheard - samples.size);
    }
  }

  /**
   * @param {Tensors} parts
   * @param {number[]} tokens
   * @param {number} scale  Of the noise.
   * @param {Tensors} flow
   * @param {boolean} last
   */
  #solve(parts, tokens, scale, flow, last) {
    const length = (tokens.length + this.manifest.lookaheadTokens) * this.manifest.tokenNoise;
    const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
    const noise = Float32Array.from({ length }, () => scale * normal());
    return this.#graphs.acoustic.run({ ...parts, tokens, noise }, flow, last);
  }
}
