// The model's files, from the browser's cache once they have been downloaded.

/** @typedef {(wait: import("./contract.js").Wait) => void} Tell */

/**
 * @param {import("./sopro.js").Manifest} manifest
 * @param {Tell} tell
 * @returns {Promise<(path: string) => Promise<Uint8Array<ArrayBuffer>>>}
 */
export async function openDownloads({ identity, sizes }, tell) {
  if (!isSecureContext) throw new Error("the browser keeps no model for this address; open the page over HTTPS");
  const folder = new URL("model/", import.meta.url).href;
  const name = `${folder} ${identity}`;
  for (const older of await caches.keys()) if (older.startsWith(`${folder} `) && older !== name) caches.delete(older);
  const cache = await caches.open(name);
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let done = 0;

  /** @param {string} path */
  async function download(path) {
    const response = await fetch(folder + path, { cache: "no-store" });
    const [bytes, reader] = [new Uint8Array(sizes[path]), response.body?.getReader()];
    let length = 0;
    for (let read = await reader?.read(); response.ok && read?.value; read = await reader?.read()) {
      bytes.set(read.value, length);
      length += read.value.length;
      tell({ label: "Downloading the model, this once", share: (done + length) / total });
    }
    if (length !== bytes.length) throw new RangeError();
    await cache.put(folder + path, new Response(bytes)).catch(() => {}); // with no room, it is downloaded each time
    return bytes;
  }

  return async (path) => {
    const kept = await cache.match(folder + path);
    try {
      return kept ? new Uint8Array(await kept.arrayBuffer()) : await download(path);
    } catch {
      throw new Error(`cannot download all of model/${path}; check the connection, and try again`);
    } finally {
      done += sizes[path];
    }
  };
}
