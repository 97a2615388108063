// The two ends of a segment's speech.

import { RATE } from "./contract.js";

const AUDIBLE = 0.01; // a sample's size
const [FIRST_LEAD, LATER_LEAD, FADE] = [0.08, 0.3, 0.01].map((seconds) => seconds * RATE);

/**
 * Drops the silence before the speech, and fades in and out. If nothing is audible, the last of the silence is given.
 * @param {AsyncIterable<[Float32Array, boolean]>} pieces
 * @param {boolean} first  Of the text.
 */
export async function* fromOnset(pieces, first) {
  const lead = first ? FIRST_LEAD : LATER_LEAD;
  /** @type {Float32Array | undefined} */
  let silence = new Float32Array();
  for await (let [samples, last] of pieces) {
    if (silence) {
      samples = Float32Array.of(...silence, ...samples);
      const onset = samples.findIndex((sample) => Math.abs(sample) > AUDIBLE);
      silence = onset < 0 && !last ? samples.slice(-lead) : undefined;
      if (silence) continue;
      samples = samples.slice(Math.max(0, onset - lead)).map((sample, at) => sample * Math.min(1, at / FADE));
    }
    yield last ? samples.map((sample, at, { length }) => sample * Math.min(1, (length - 1 - at) / FADE)) : samples;
  }
}
