// What the page asks of its back end: `alento serve`, or the model running in the browser.

/** Samples a second, of all speech that the page handles. */
export const RATE = 24000;

/**
 * @typedef {object} Voice
 * @property {string} id
 * @property {"default" | "saved" | "preset"} kind
 *
 * @typedef {object} SpeechRequest
 * @property {string} text
 * @property {string} voice
 * @property {string} language  A code, or nothing to leave it to the voice.
 * @property {number} speed
 *
 * @typedef {object} Wait  What keeps the first audio from coming.
 * @property {string} label
 * @property {number} [share]  Done so far, from 0 to 1.
 *
 * @typedef {object} Backend
 * @property {boolean} changesSpeed
 * @property {() => Promise<string[]>} languages
 * @property {() => Promise<Voice[]>} voices
 * @property {(name: string, clip: File, language: string) => Promise<{id: string, warnings: string[]}>} addVoice
 * @property {(id: string) => Promise<File>} exportVoice
 * @property {(id: string) => Promise<void>} removeVoice
 * @property {(request: SpeechRequest, stop: AbortSignal, warn: (warning: string) => void) => AsyncIterable<Int16Array>} speak
 * @property {() => Promise<Wait | undefined>} waitingFor
 */
