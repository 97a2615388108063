"""Trained models that share our transformer stacks' shapes, as `transformers` runs them."""

import functools

import torch
import torchaudio
import transformers
from transformers.modeling_outputs import BaseModelOutput

WHISPER, SMOLLM = "openai/whisper-base", "HuggingFaceTB/SmolLM2-135M-Instruct"

torch.set_grad_enabled(False)
transformers.logging.set_verbosity_error()


@functools.cache
def _whisper():
    model = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER)
    return transformers.WhisperProcessor.from_pretrained(WHISPER), model


def _features(samples, rate):
    samples = torchaudio.functional.resample(torch.from_numpy(samples), rate, 16_000).numpy()
    return _whisper()[0](samples, sampling_rate=16_000, return_tensors="pt").input_features


def _words(**inputs):
    processor, model = _whisper()
    ids = model.generate(**inputs, language="en", task="transcribe")
    return processor.batch_decode(ids, skip_special_tokens=True)[0].strip()


def hear(samples, rate):
    """Up to 30 s of English."""
    return _words(input_features=_features(samples, rate))


def whisper_stack_input(samples, rate):
    encoder, gelu = _whisper()[1].model.encoder, torch.nn.functional.gelu
    return (
        gelu(encoder.conv2(gelu(encoder.conv1(_features(samples, rate)))))[0].T + encoder.embed_positions.weight
    ).numpy()


def whisper_encoding(samples, rate):
    return _whisper()[1].model.encoder(_features(samples, rate)).last_hidden_state[0].numpy()


def words_of_encoding(encoding):
    return _words(encoder_outputs=BaseModelOutput(torch.from_numpy(encoding)[None]))


def smollm(text):
    """The text's token ids, and the logits after each."""
    ids = transformers.AutoTokenizer.from_pretrained(SMOLLM)(text, return_tensors="pt").input_ids
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM, dtype=torch.float32)
    return ids[0].numpy(), model(ids).logits[0].numpy()


def loudness(samples, rate):
    import pyloudnorm

    return pyloudnorm.Meter(rate).integrated_loudness(samples.astype(float))


def hear_each(clips, rate):
    """Decoded as one batch. The cap on tokens stops Whisper when it repeats itself."""
    processor, model = _whisper()
    encodings = torch.cat([model.model.encoder(_features(samples, rate)).last_hidden_state for samples in clips])
    cap = 6 + 6 * max(map(len, clips)) // rate
    ids = model.generate(encoder_outputs=BaseModelOutput(encodings), language="en", max_new_tokens=cap)
    return [text.strip() for text in processor.batch_decode(ids, skip_special_tokens=True)]
