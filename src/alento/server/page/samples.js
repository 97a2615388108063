// Sixteen-bit samples: joined, and as a file.

/** @param {Int16Array[]} chunks */
export function join(chunks) {
  const all = new Int16Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

/** @param {Float32Array} samples */
export function toIntegers(samples) {
  return Int16Array.from(samples, (sample) => Math.max(-32768, Math.min(32767, Math.round(sample * 32768))));
}

/**
 * @param {Int16Array} samples
 * @param {number} rate
 * @param {string} name
 */
export function wavFile(samples, rate, name) {
  const words = (/** @type {number[]} */ ...values) => Uint32Array.from(values);
  const format = [words(16), Uint16Array.of(1, 1), words(rate, 2 * rate), Uint16Array.of(2, 16)]; // PCM, one channel
  const size = samples.byteLength;
  const parts = ["RIFF", words(36 + size), "WAVEfmt ", ...format, "data", words(size), samples.slice()];
  return new File(parts, `${name}.wav`, { type: "audio/wav" });
}
