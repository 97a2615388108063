// Shows what a slow start is waiting for.

import { backend } from "./backend.js";
import { element } from "./dom.js";

const POLL_MILLISECONDS = 400;

/**
 * @param {(label: string) => void} [tell]
 * @returns {() => void} What ends it.
 */
export function showWaiting(tell) {
  const [box, bar] = [element("waiting", HTMLElement), element("progress", HTMLProgressElement)];
  let ended = false;
  const timer = setInterval(async () => {
    const wait = await backend.waitingFor().catch(() => undefined); // the request that waits will report the failure
    if (ended || !wait) return;
    const { label, share } = wait;
    const known = share !== undefined && Number.isFinite(share);
    element("progress-label", HTMLElement).textContent = label;
    if (known) bar.value = share;
    else bar.removeAttribute("value");
    box.hidden = false;
    tell?.(known ? `${label}: ${Math.round(100 * share)}%` : label);
  }, POLL_MILLISECONDS);
  return () => {
    clearInterval(timer);
    ended = box.hidden = true;
  };
}
