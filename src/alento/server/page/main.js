// Typing, speaking and stopping.

import { backend } from "./backend.js";
import { element, make, offerLanguages, reporting } from "./dom.js";
import { Player } from "./player.js";
import { join } from "./samples.js";
import { newId, Sayings } from "./sayings.js";
import { manageVoices } from "./voices.js";
import { showWaiting } from "./waiting.js";

/** @typedef {import("./sayings.js").Saying} Saying */

const MAX_CHARACTERS = 10000; // about ten minutes, all of which the history keeps

const composer = element("composer", HTMLFormElement);
const text = element("text", HTMLTextAreaElement);
const problem = element("problem", HTMLElement);
const [voice, language, speed] = ["voice", "language", "speed"].map((id) => element(id, HTMLSelectElement));
const player = new Player(element("waveform", HTMLCanvasElement), showState);
const sayings = new Sayings(say);
const remember = reporting(problem, (/** @type {Saying} */ saying) => sayings.remember(saying));

let stopper = new AbortController();
let queue = Promise.resolve();
let unfinished = 0;

/** @param {Saying} saying  Said after whatever is being said. */
function say(saying) {
  const { signal } = stopper;
  problem.textContent = "";
  player.wake();
  unfinished += 1;
  queue = queue
    .then(
      reporting(problem, () => signal.aborted || (saying.take ? player.play(saying.take) : voiceAnew(saying, signal))),
    )
    .then(() => {
      unfinished -= 1;
      showState();
    });
  showState();
  if (!saying.take) setTimeout(() => remember(saying)); // after the request is on its way
}

/**
 * @param {Saying} saying
 * @param {AbortSignal} signal
 */
async function voiceAnew(saying, signal) {
  const { id, take, ...wish } = saying;
  const [started, endWaiting] = [performance.now(), showWaiting()];
  const chunks = [];
  const warn = (/** @type {string} */ warning) => problem.append(problem.textContent && "; ", warning);
  try {
    for await (const chunk of backend.speak(wish, signal, warn)) {
      signal.throwIfAborted();
      player.play(chunk);
      if (chunks.push(chunk) > 1) continue;
      endWaiting();
      element("timing", HTMLElement).textContent = `First audio in ${Math.round(performance.now() - started)} ms`;
    }
    saying.take = join(chunks);
    remember(saying);
  } catch (error) {
    if (signal.aborted) return;
    text.value ||= saying.text;
    throw error;
  } finally {
    endWaiting();
  }
}

function stop() {
  stopper.abort();
  stopper = new AbortController();
  player.stop();
  showState();
}

function showState() {
  composer.classList.toggle("busy", unfinished > 0 || player.playing);
}

function manner() {
  return { voice: voice.value, language: language.value, speed: Number(speed.value) };
}

/** Gets the model and the voice ready before the first words are typed. No failure matters until then. */
async function warmUp() {
  if (voice.selectedOptions[0]?.dataset.kind !== "saved") return;
  const [done, endWaiting] = [new AbortController(), showWaiting()];
  const speech = backend.speak({ ...manner(), text: "Hello, and good morning to you." }, done.signal, () => {});
  await Promise.allSettled([speech[Symbol.asyncIterator]().next()]);
  done.abort();
  endWaiting();
}

/**
 * @param {import("./contract.js").Voice[]} voices
 * @param {string} [added]
 */
function offerVoices(voices, added) {
  if (added) localStorage.setItem("voice", added);
  const chosen = localStorage.getItem("voice") ?? voices.find(({ kind }) => kind === "saved")?.id;
  const groups = Object.entries({ saved: "Your voices", default: "Ready-made", preset: "Vietnamese presets" });
  voice.replaceChildren();
  for (const [kind, label] of groups) {
    const options = voices.filter((one) => one.kind === kind).map(({ id }) => new Option(id, id, false, id === chosen));
    for (const option of options) option.dataset.kind = kind;
    if (options.length) voice.append(make("optgroup", { label }, ...options));
  }
  // A voice that has gone stays chosen, and fails by name: nobody should find themselves speaking in another.
  if (chosen && voice.value !== chosen) voice.prepend(new Option(`${chosen} (missing)`, chosen, true, true));
  warmUp();
}

composer.onsubmit = reporting(problem, (event) => {
  event.preventDefault();
  text.focus();
  if (text.value.length > MAX_CHARACTERS) throw new Error(`that is over ${MAX_CHARACTERS} characters; say it in parts`);
  if (text.value.trim()) say({ id: newId(), text: text.value.trim(), ...manner() });
  text.value = "";
});

text.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) composer.requestSubmit();
  else if (event.key === "ArrowUp" && !text.value) text.value = sayings.history.at(-1)?.text ?? "";
  else return;
  event.preventDefault();
};

document.onkeydown = (event) => {
  if (event.key === "Escape") stop();
  const digit = event.altKey && !event.ctrlKey && /^Digit([1-9])$/.exec(event.code);
  const phrase = digit && sayings.phrases[Number(digit[1]) - 1];
  if (!phrase) return;
  event.preventDefault();
  say(phrase);
};

element("stop", HTMLElement).onclick = stop;
element("speed-setting", HTMLElement).hidden = !backend.changesSpeed;
offerLanguages(language, backend.languages);
for (const select of [voice, language, speed]) {
  select.value = localStorage.getItem(select.id) ?? select.value;
  select.onchange = () => localStorage.setItem(select.id, select.value);
}
voice.addEventListener("change", warmUp);
text.focus();
reporting(problem, () => Promise.all([sayings.load(), manageVoices(offerVoices)]))();
