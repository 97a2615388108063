// The dialog that adds, exports and deletes voices.

import { backend } from "./backend.js";
import { action, download, element, make, refill, reporting } from "./dom.js";
import { startRecording } from "./recorder.js";
import { Store } from "./store.js";
import { showWaiting } from "./waiting.js";

const MAX_RECORDING_SECONDS = 300;

const dialog = element("voices-dialog", HTMLDialogElement);
const problem = element("voice-problem", HTMLElement);
const findings = element("findings", HTMLElement);
const name = element("name", HTMLInputElement);
const language = element("voice-language", HTMLSelectElement);
const record = element("record", HTMLButtonElement);
const chooser = element("file", HTMLInputElement);
const add = element("add", HTMLButtonElement);

/** @type {Store<{id: string, file: File}>} A recording is kept from the moment it is made until it is a voice. */
const drafts = new Store("clips");
/** @type {File | undefined} */
let clip;
/** @type {(() => Promise<void>) | undefined} */
let endRecording;

/** @param {(voices: import("./contract.js").Voice[], added?: string) => void} onChange */
export async function manageVoices(onChange) {
  /** @param {string} [added] */
  async function list(added) {
    const voices = await backend.voices();
    const rows = voices.filter(({ kind }) => kind === "saved").map(({ id }) => row(id, list));
    refill(element("saved-voices", HTMLElement), rows, element("voices-title", HTMLElement));
    onChange(voices, added);
  }

  const choose = reporting(problem, keep);
  element("open-voices", HTMLElement).onclick = () => dialog.showModal();
  element("close-voices", HTMLElement).onclick = () => dialog.close();
  element("choose", HTMLElement).onclick = () => chooser.click();
  element("download-clip", HTMLElement).onclick = () => clip && download(clip);
  dialog.onclose = () => endRecording?.();
  record.onclick = reporting(problem, () => (endRecording ?? beginRecording)());
  chooser.onchange = () => chooser.files?.[0] && choose(chooser.files[0]);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    dialog.showModal();
    choose(file);
  };
  element("new-voice", HTMLFormElement).onsubmit = reporting(problem, async (event) => {
    event.preventDefault();
    if (add.ariaDisabled !== "true") await list(await addVoice());
  });
  await list();
  show((await drafts.all()).find(({ id }) => id === "")?.file);
}

/**
 * @param {string} id
 * @param {() => Promise<void>} onRemoved
 */
function row(id, onRemoved) {
  const save = async () => download(await backend.exportVoice(id));
  const remove = async () => {
    if (!confirm(`Delete the voice ${id}? Export it first if you have no other copy of its recording.`)) return;
    await backend.removeVoice(id);
    await onRemoved();
  };
  const buttons = [action("Export", id, reporting(problem, save)), action("Delete", id, reporting(problem, remove))];
  return make("li", {}, make("span", {}, id), ...buttons);
}

async function beginRecording() {
  endRecording = async () => {}; // a second press, while the browser asks for the microphone
  const end = await startRecording().finally(() => {
    endRecording = undefined;
  });
  const started = Date.now();
  const tick = () => {
    const seconds = Math.floor((Date.now() - started) / 1000);
    record.textContent = `Stop recording (${seconds} s)`;
    if (seconds >= MAX_RECORDING_SECONDS) endRecording?.();
  };
  const timer = setInterval(tick, 250);
  tick();
  record.className = "recording";
  endRecording = reporting(problem, async () => {
    endRecording = undefined;
    clearInterval(timer);
    Object.assign(record, { className: "", textContent: "Record" });
    await keep(end());
  });
}

/** @param {File} file */
async function keep(file) {
  show(file);
  problem.textContent = findings.textContent = chooser.value = "";
  name.focus();
  await drafts.put({ id: "", file });
}

/** @param {File | undefined} file */
function show(file) {
  const audio = element("clip-audio", HTMLAudioElement);
  clip = file;
  element("clip", HTMLElement).hidden = !file;
  URL.revokeObjectURL(audio.src);
  if (file) audio.src = URL.createObjectURL(file);
}

async function addVoice() {
  await endRecording?.();
  if (!clip) throw new Error("there is no recording yet; record one, or choose a file");
  problem.textContent = "";
  Object.assign(add, { ariaDisabled: "true", textContent: "Adding…" });
  const endWaiting = showWaiting((label) => {
    add.textContent = label;
  });
  try {
    const { id, warnings } = await backend.addVoice(name.value, clip, language.value);
    const notes = warnings.map((warning) => make("p", { className: "warning" }, warning));
    findings.replaceChildren(make("p", {}, `The voice ${id} is saved and chosen.`), ...notes);
    findings.scrollIntoView({ block: "nearest" });
    name.value = "";
    show(undefined);
    await drafts.remove("");
    return id;
  } finally {
    endWaiting();
    Object.assign(add, { ariaDisabled: "false", textContent: "Add this voice" });
  }
}
