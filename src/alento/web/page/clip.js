// Decodes a recording, and crops and levels it by the rules of `families/sopro/clip.py`.

import { RATE } from "./contract.js";

const MAX_MEGABYTES = 50;
const [FRAME, HOP, REACH, FADE, ROOM_TONE, SHORTEST, LONGEST] = [0.025, 0.01, 5, 0.02, 0.25, 1, 25].map(
  (s) => s * RATE,
);
const [MIN_PAUSE, KEPT_PAUSE] = [10 * HOP, 15 * HOP];
const [LEVEL_DB, MAX_BOOST_DB, SILENCE_DB, MAX_PEAK] = [-19.8, 30, -70, 0.95];

/**
 * @param {File} file
 * @param {number} seconds  About how much to keep.
 * @returns {Promise<import("./sopro.js").Clip>}
 */
export async function listen(file, seconds) {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Error(`${file.name} is over ${MAX_MEGABYTES} MB; use a part of it`);
  const mixer = new OfflineAudioContext(1, LONGEST, RATE);
  const buffer = await mixer.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(`this browser cannot read ${file.name} as audio; choose a WAV or an MP3 file`);
  });
  const source = new AudioBufferSourceNode(mixer, { buffer });
  source.connect(mixer.destination);
  source.start();
  const mono = (await mixer.startRendering()).getChannelData(0).slice(0, buffer.length);
  const samples = crop(mono, Math.round(seconds * RATE));
  const level = speechLevel(samples);
  if (buffer.length < SHORTEST || level < SILENCE_DB) {
    throw new Error(`${file.name} does not start with speech; record 5 to 15 seconds of one person talking`);
  }
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  const boost = Math.max(0, Math.min(LEVEL_DB - level, MAX_BOOST_DB, decibels(MAX_PEAK / peak)));
  return { key: Math.random(), samples: samples.map((sample) => sample * 10 ** (boost / 20)), level: level + boost };
}

/**
 * The model goes on from the end, so that must be a pause.
 * @param {Float32Array} samples
 * @param {number} target
 */
function crop(samples, target) {
  const levels = levelsOf(samples);
  const floor = quantile(levels, 0.1);
  const quiet = levels.map((level) => Number(level < 4 * floor)).join("");
  const stretches = Array.from(quiet.matchAll(/1+/g), ({ 0: run, index }) => [index * HOP, (index + run.length) * HOP]);
  const pauses = stretches.filter(([start, stop]) => stop - start >= MIN_PAUSE);
  const latest = pauses.at(-1) ?? [0, 0];
  if (samples.length <= target && latest[1] + FRAME + HOP >= samples.length) return samples;
  const chosen =
    samples.length <= target
      ? latest[0] >= Math.floor(0.75 * samples.length) && latest
      : (pauses.find(([start]) => target <= start && start <= target + REACH) ??
        pauses.findLast(([start, stop]) => start < target && target <= stop + REACH));
  if (chosen) return samples.slice(0, Math.min(chosen[1], chosen[0] + KEPT_PAUSE) + FRAME);
  const end = Math.min(target, samples.length);
  return Float32Array.from({ length: end + ROOM_TONE }, (_, at) =>
    at < end ? samples[at] * Math.min(1, (end - 1 - at) / FADE) : floor * Math.sqrt(12) * (Math.random() - 0.5),
  );
}

/** @param {Float32Array} samples */
function speechLevel(samples) {
  const levels = levelsOf(samples).sort((a, b) => a - b);
  const threshold = 1.5 * quantile(levels, 0.2);
  const speech = levels.some((level) => level > threshold) ? levels.filter((level) => level > threshold) : levels;
  return decibels(speech[Math.floor((speech.length - 1) / 2)]);
}

/** @param {Float32Array} samples */
function levelsOf(samples) {
  return Array.from({ length: Math.floor((samples.length - FRAME) / HOP) + 1 }, (_, frame) =>
    Math.max(1e-6, Math.hypot(...samples.subarray(frame * HOP, frame * HOP + FRAME)) / Math.sqrt(FRAME)),
  );
}

/**
 * @param {number[]} values
 * @param {number} share
 */
function quantile(values, share) {
  const [sorted, at] = [values.toSorted((a, b) => a - b), share * (values.length - 1)];
  return sorted[Math.floor(at)] * (1 - (at % 1)) + sorted[Math.ceil(at)] * (at % 1);
}

/** @param {number} amplitude */
function decibels(amplitude) {
  return 20 * Math.log10(amplitude);
}
