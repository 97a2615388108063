// What this browser keeps. A later version of the page must still open all of it.

/** @typedef {"history" | "phrases" | "clips"} Name */

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

/** @template {{id: string}} Item */
export class Store {
  /** @param {Name} name */
  constructor(name) {
    this.name = name;
  }

  /** @returns {Promise<Item[]>} In the order of their ids. */
  all() {
    return this.#transact("readonly", (store) => store.getAll());
  }

  /** @param {Item} item */
  put(item) {
    return this.#transact("readwrite", (store) => store.put(item));
  }

  /** @param {string} id */
  remove(id) {
    return this.#transact("readwrite", (store) => store.delete(id));
  }

  /**
   * @template Result
   * @param {IDBTransactionMode} mode
   * @param {(store: IDBObjectStore) => IDBRequest<Result>} request
   * @returns {Promise<Result>}
   */
  async #transact(mode, request) {
    opened ??= open();
    const transaction = (await opened).transaction(this.name, mode);
    const pending = request(transaction.objectStore(this.name));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(pending.result);
      transaction.onabort = () => reject(new Error("the browser would not store that; free some disk space"));
    });
  }
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  const request = indexedDB.open("alento", 1);
  request.onupgradeneeded = () => {
    for (const name of ["history", "phrases", "clips"]) request.result.createObjectStore(name, { keyPath: "id" });
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () =>
      reject(new Error("the browser keeps no data for this page; allow it in the site's settings"));
  });
}
