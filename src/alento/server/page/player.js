// Plays chunks one after another with no gap, and draws them.

import { RATE } from "./contract.js";

const LEAD_SECONDS = 0.02; // a chunk scheduled any sooner could miss its first samples
const SAMPLES_PER_PEAK = 240;
const BAR_PIXELS = 5;

export class Player {
  // At the speech's own rate, since resampling each chunk apart would click at the joins.
  #context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
  /** @type {Set<AudioBufferSourceNode>} */
  #sources = new Set();
  /** @type {number[]} Of all that has been played since the last silence. */
  #peaks = [];
  #endsAt = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onSilence
   */
  constructor(canvas, onSilence) {
    this.canvas = canvas;
    this.onSilence = onSilence;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  get playing() {
    return this.#sources.size > 0;
  }

  /** Browsers allow sound only from a key press or a click, so this is called in one. */
  wake() {
    this.#context.resume();
    if (!this.playing) this.#peaks = [];
  }

  /** @param {Int16Array} samples */
  play(samples) {
    if (!samples.length) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.getChannelData(0).set(Float32Array.from(samples, (sample) => sample / 32768));
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.onended = () => this.#sources.delete(source) && !this.playing && this.onSilence();
    const now = this.#context.currentTime;
    if (this.#endsAt <= now) this.#endsAt = Math.ceil((now + LEAD_SECONDS) * RATE) / RATE;
    source.start(this.#endsAt);
    this.#endsAt += buffer.duration;
    for (let start = 0; start < samples.length; start += SAMPLES_PER_PEAK) {
      this.#peaks.push(Math.max(...samples.subarray(start, start + SAMPLES_PER_PEAK)));
    }
    if (this.#sources.add(source).size === 1) this.#animate();
  }

  stop() {
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
    this.#endsAt = 0;
  }

  #animate() {
    this.#draw();
    if (this.playing) requestAnimationFrame(() => this.#animate());
  }

  #draw() {
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = getComputedStyle(canvas).color;
    const count = Math.floor(width / BAR_PIXELS);
    const step = this.#peaks.length / count;
    const bars = Array.from({ length: count }, (_, bar) =>
      Math.max(0, ...this.#peaks.slice(Math.floor(bar * step), Math.ceil((bar + 1) * step))),
    );
    const tallest = Math.max(1, ...bars);
    const unheard = (Math.max(0, this.#endsAt - this.#context.currentTime) * RATE) / SAMPLES_PER_PEAK;
    bars.forEach((peak, bar) => {
      const tall = Math.max(3, (height * peak) / tallest);
      pen.globalAlpha = bar * step < this.#peaks.length - unheard ? 1 : 0.3;
      pen.beginPath();
      pen.roundRect(bar * BAR_PIXELS, (height - tall) / 2, BAR_PIXELS - 2, tall, 2);
      pen.fill();
    });
  }
}
