// The back end that is this browser: voices in its storage, and the model in a worker.

import { listen } from "./clip.js";
import { Store } from "./store.js";

/** @typedef {{id: string, file: File, language: string}} Saved */

await isolate();

/** @type {Store<Saved>} */
const store = new Store("clips");
/** @type {import("./sopro.js").Manifest} */
const manifest = await (await fetch("model/manifest.json", { cache: "no-cache" })).json();
const worker = new Worker("worker.js", { type: "module" });
/** @type {Map<string, import("./sopro.js").Clip>} */
const heard = new Map();
/** @type {import("./contract.js").Wait | undefined} */
let wait;

worker.onmessage = ({ data }) => {
  wait = data;
};
/** @type {Promise<{data: {error: string}}>} */
const broken = new Promise((resolve) => {
  worker.onerror = () => resolve({ data: { error: "the model cannot start; reload the page, or update the browser" } });
});

/** @type {import("./contract.js").Backend} */
export const backend = {
  changesSpeed: false,

  async languages() {
    return manifest.languages;
  },

  async voices() {
    return (await saved()).map(({ id }) => ({ id, kind: "saved" }));
  },

  async addVoice(name, file, language) {
    const id = name.trim().normalize();
    if (!id) throw new Error("the voice has no name; give it one");
    if ((await saved()).some((voice) => voice.id === id))
      throw new Error(`there is a voice ${id}; choose another name`);
    heard.set(id, await listen(file, manifest.referenceSeconds));
    await store.put({ id, file, language });
    navigator.storage?.persist();
    return { id, warnings: ["It is kept in this browser alone. Export it, to have a copy of the recording."] };
  },

  async exportVoice(id) {
    return (await find(id)).file;
  },

  async removeVoice(id) {
    await store.remove(id);
  },

  async *speak(request, signal, warn) {
    const voice = await find(request.voice);
    const clip = heard.get(voice.id) ?? (await listen(voice.file, manifest.referenceSeconds));
    heard.set(voice.id, clip);
    const { port1: port, port2 } = new MessageChannel();
    const onlyLanguage = manifest.languages.length === 1 ? manifest.languages[0] : "";
    const language = request.language || voice.language || onlyLanguage;
    worker.postMessage({ manifest, clip, text: request.text, language }, [port2]);
    try {
      while (!signal.aborted) {
        const answered = new Promise((resolve) => port.addEventListener("message", resolve, { once: true }));
        port.start();
        port.postMessage("next");
        const { data } = await Promise.race([answered, broken]);
        if (data.error) throw new Error(data.error);
        if (data.done) return;
        if (typeof data.value === "string") warn(data.value);
        else yield data.value;
      }
      signal.throwIfAborted();
    } finally {
      port.close();
    }
  },

  async waitingFor() {
    return wait;
  },
};

/** The store also holds the recording that is not a voice yet, which has no name. */
async function saved() {
  return (await store.all()).filter(({ id }) => id);
}

/** @param {string} id */
async function find(id) {
  const voice = (await saved()).find((one) => one.id === id);
  if (!voice) throw new Error(`there is no voice ${id || "yet"}; add one under Voices`);
  return voice;
}

/** Threads need headers that a static host may not send. A service worker adds them, from the next load on. */
async function isolate() {
  if (crossOriginIsolated || sessionStorage.getItem("isolating")) return sessionStorage.removeItem("isolating");
  if (!(await navigator.serviceWorker?.register("headers.js").catch(() => undefined))) return; // one thread, then
  await navigator.serviceWorker.ready;
  sessionStorage.setItem("isolating", "once");
  location.reload();
  await new Promise(() => {});
}
