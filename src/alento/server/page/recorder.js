// Records the microphone with no loss and none of the browser's filters, since it may be the only recording there is.

import { join, toIntegers, wavFile } from "./samples.js";

/** @returns {Promise<() => File>} What ends the recording. */
export async function startRecording() {
  if (!navigator.mediaDevices)
    throw new Error("browsers record only on localhost or over HTTPS; choose a file instead");
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => {
    throw new Error("the microphone cannot be used; plug one in and allow it for this page, or choose a file");
  });
  const context = new AudioContext();
  await context.audioWorklet.addModule("tap.js");
  const tap = new AudioWorkletNode(context, "tap", {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  /** @type {Int16Array[]} */
  const chunks = [];
  tap.port.onmessage = ({ data }) => chunks.push(toIntegers(data));
  context.createMediaStreamSource(stream).connect(tap);
  return () => {
    for (const track of stream.getTracks()) track.stop();
    context.close();
    return wavFile(join(chunks), context.sampleRate, "recording");
  };
}
