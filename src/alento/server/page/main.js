// Typing, speaking and stopping.

import { backend } from "./backend.js";
import { element, listLanguages, make, reporting } from "./dom.js";
import { Player } from "./player.js";
import { join } from "./samples.js";
import { newId, Utterances } from "./utterances.js";
import { manageVoices } from "./voices.js";
import { showWaiting } from "./waiting.js";

/** @typedef {import("./utterances.js").Utterance} Utterance */

const MAX_CHARACTERS = 10000; // about ten minutes, all of which the history keeps

const composer = element("composer", HTMLFormElement);
const text = element("text", HTMLTextAreaElement);
const problem = element("problem", HTMLElement);
const [voice, language, speed] = ["voice", "language", "speed"].map((id) => element(id, HTMLSelectElement));
const player = new Player(element("waveform", HTMLCanvasElement), showState);
const utterances = new Utterances(say);
const addToHistory = reporting(problem, (/** @type {Utterance} */ utterance) => utterances.addToHistory(utterance));

let controller = new AbortController();
let queue = Promise.resolve();
let unfinished = 0;

/** @param {Utterance} utterance  Said after whatever is being said. */
function say(utterance) {
  const { signal } = controller;
  problem.textContent = "";
  player.wake();
  unfinished += 1;
  queue = queue
    .then(
      reporting(
        problem,
        () => signal.aborted || (utterance.take ? player.play(utterance.take) : synthesize(utterance, signal)),
      ),
    )
    .then(() => {
      unfinished -= 1;
      showState();
    });
  showState();
  if (!utterance.take) setTimeout(() => addToHistory(utterance)); // after the request is on its way
}

/**
 * @param {Utterance} utterance
 * @param {AbortSignal} signal
 */
async function synthesize(utterance, signal) {
  const { id, take, ...request } = utterance;
  const [started, endWaiting] = [performance.now(), showWaiting()];
  const chunks = [];
  const warn = (/** @type {string} */ warning) => problem.append(problem.textContent && "; ", warning);
  try {
    for await (const chunk of backend.speak(request, signal, warn)) {
      signal.throwIfAborted();
      player.play(chunk);
      if (chunks.push(chunk) > 1) continue;
      endWaiting();
      element("timing", HTMLElement).textContent = `First audio in ${Math.round(performance.now() - started)} ms`;
    }
    utterance.take = join(chunks);
    addToHistory(utterance);
  } catch (error) {
    if (signal.aborted) return;
    text.value ||= utterance.text;
    throw error;
  } finally {
    endWaiting();
  }
}

function stop() {
  controller.abort();
  controller = new AbortController();
  player.stop();
  showState();
}

function showState() {
  composer.classList.toggle("busy", unfinished > 0 || player.playing);
}

function settings() {
  return { voice: voice.value, language: language.value, speed: Number(speed.value) };
}

/** Gets the model and the voice ready before the first words are typed. No failure matters until then. */
async function warmUp() {
  if (voice.selectedOptions[0]?.dataset.kind !== "saved") return;
  const [done, endWaiting] = [new AbortController(), showWaiting()];
  const speech = backend.speak({ ...settings(), text: "Hello, and good morning to you." }, done.signal, () => {});
  await Promise.allSettled([speech[Symbol.asyncIterator]().next()]);
  done.abort();
  endWaiting();
}

/**
 * @param {import("./contract.js").Voice[]} voices
 * @param {string} [added]
 */
function listVoices(voices, added) {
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

async function offerLanguages() {
  const codes = await backend.languages();
  listLanguages(element("voice-language", HTMLSelectElement), codes);
  listLanguages(language, codes);
  language.value = localStorage.getItem(language.id) ?? "";
}

composer.onsubmit = reporting(problem, (event) => {
  event.preventDefault();
  text.focus();
  if (text.value.length > MAX_CHARACTERS) throw new Error(`that is over ${MAX_CHARACTERS} characters; say it in parts`);
  if (text.value.trim()) say({ id: newId(), text: text.value.trim(), ...settings() });
  text.value = "";
});

text.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) composer.requestSubmit();
  else if (event.key === "ArrowUp" && !text.value) text.value = utterances.history.at(-1)?.text ?? "";
  else return;
  event.preventDefault();
};

document.onkeydown = (event) => {
  if (event.key === "Escape") stop();
  const digit = event.altKey && !event.ctrlKey && /^Digit([1-9])$/.exec(event.code);
  const phrase = digit && utterances.phrases[Number(digit[1]) - 1];
  if (!phrase) return;
  event.preventDefault();
  say(phrase);
};

element("stop", HTMLElement).onclick = stop;
element("speed-setting", HTMLElement).hidden = !backend.changesSpeed;
for (const select of [voice, language, speed]) {
  select.value = localStorage.getItem(select.id) ?? select.value;
  select.onchange = () => localStorage.setItem(select.id, select.value);
}
voice.addEventListener("change", warmUp);
text.focus();
reporting(problem, () => Promise.all([utterances.load(), manageVoices(listVoices).then(offerLanguages)]))();
