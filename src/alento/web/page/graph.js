// One of the model's graphs, under onnxruntime-web.

/** @typedef {import("onnxruntime-web").Tensor} Tensor */
/** @typedef {Record<string, Tensor>} Tensors */
/** @typedef {import("onnxruntime-web").InferenceSession} Session */

const MAX_THREADS = 8;

/** @type {Promise<typeof import("onnxruntime-web")>} Not awaited here: a worker would miss its first message. */
const runtime = import(new URL("runtime/ort.wasm.min.mjs", import.meta.url).href);

export class Graph {
  /**
   * @param {string} name
   * @param {(path: string) => Promise<Uint8Array>} read
   */
  static async open(name, read) {
    const { env, InferenceSession } = await runtime;
    env.wasm.numThreads = crossOriginIsolated ? Math.min(navigator.hardwareConcurrency, MAX_THREADS) : 1;
    const externalData = [{ path: "weights.bin", data: await read(`${name}/weights.bin`) }];
    return new Graph(await InferenceSession.create(await read(`${name}/graph.onnx`), { externalData }));
  }

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /**
   * An input that is not given has no rows. A state's tensors are never written to, so a shallow copy forks it.
   * @param {Record<string, Tensor | Float32Array | number[]>} given
   * @param {Tensors} [state]  Advanced by the call.
   * @param {boolean} [last]  Whether the signal ends with this piece.
   * @returns {Promise<Tensors>}
   */
  async run(given, state = {}, last = true) {
    const { Tensor } = await runtime;
    /** @type {typeof given} */
    const known = {
      "piece.first": [Number(!Object.keys(state).length)],
      "piece.last": [Number(last)],
      ...given,
      ...state,
    };
    const inputs = this.session.inputMetadata.map((port) => {
      const value = known[port.name] ?? [];
      if (value instanceof Tensor || !port.isTensor) return [port.name, value];
      const shape = port.shape.map((size) => (typeof size === "number" ? size : 0));
      const rowSize = shape.reduce((product, size) => product * (size || 1), 1);
      const numbers = /** @type {number[]} */ (value);
      return [
        port.name,
        new Tensor(
          port.type,
          numbers,
          shape.map((size) => size || numbers.length / rowSize),
        ),
      ];
    });
    const outputs = await this.session.run(Object.fromEntries(inputs));
    for (const [name, tensor] of Object.entries(outputs)) if (name.startsWith("next.")) state[name.slice(5)] = tensor;
    return outputs;
  }
}

/** @param {Tensor} tensor */
export function integers(tensor) {
  return Array.from(/** @type {BigInt64Array} */ (tensor.data), Number);
}
