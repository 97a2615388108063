// The back end that is `alento serve`.

const VOICES = "v1/audio/voices";

/** @type {import("./contract.js").Backend} */
export const backend = {
  changesSpeed: true,

  async languages() {
    return (await (await call("v1/models")).json()).languages;
  },

  async voices() {
    return (await (await call(VOICES)).json()).voices;
  },

  async addVoice(name, clip, language) {
    const body = new FormData();
    for (const [field, value] of Object.entries({ name, language, audio_sample: clip })) body.set(field, value);
    return (await call(VOICES, { method: "POST", body })).json();
  },

  async exportVoice(id) {
    return new File([await (await call(`${VOICES}/${encodeURIComponent(id)}/export`)).blob()], `${id}.voice`);
  },

  async removeVoice(id) {
    await call(`${VOICES}/${encodeURIComponent(id)}`, { method: "DELETE" });
  },

  async *speak({ text, ...settings }, signal, warn) {
    const body = JSON.stringify({ input: text, response_format: "pcm", stream_format: "sse", ...settings });
    for await (const event of events(await call("v1/audio/speech", { method: "POST", body, signal }))) {
      if (event.type === "error") throw new Error(event.error.message);
      if (event.type === "speech.audio.done") return event.warnings.forEach(warn);
      yield new Int16Array(Uint8Array.from(atob(event.audio), (byte) => byte.charCodeAt(0)).buffer);
    }
    throw new Error("the server stopped before the end; check that alento serve is still running");
  },

  async waitingFor() {
    for (const { id, status, download } of (await (await call("v1/models")).json()).data) {
      if (status === "loading") return { label: `Getting ${id} ready` };
      if (download) return { label: `Downloading ${download.file} for ${id}`, share: download.done / download.total };
    }
    return undefined;
  },
};

/**
 * @param {string} path
 * @param {RequestInit} [request]
 * @returns {Promise<Response>}
 */
async function call(path, request = {}) {
  const key = localStorage.getItem("api-key");
  const headers = new Headers(key ? { Authorization: `Bearer ${key}` } : {});
  const response = await fetch(path, { ...request, headers }).catch(() => {
    throw new Error("the server does not answer; check that alento serve is still running");
  });
  if (response.ok) return response;
  const typed = response.status === 401 && prompt("This server needs its API key.")?.replace(/[^ -~]/g, "");
  if (!typed) throw new Error((await response.json()).error.message);
  localStorage.setItem("api-key", typed);
  return call(path, request);
}

/** @param {Response} response */
async function* events({ body }) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const whole = (rest + read.value).split("\n\n");
    rest = whole.pop() ?? "";
    yield* whole.map((event) => JSON.parse(event.slice("data: ".length)));
  }
}
