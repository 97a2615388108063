"""The makers' Sopro, stage by stage. Arrays go in and out time first, as Alento has them."""

import dataclasses
import functools
from unittest import mock

import torch
import torchaudio
from sopro import SoproTTS, audio, text
from sopro.streaming import StreamSession

torch.set_grad_enabled(False)


@functools.lru_cache(2)
def _load(folder):
    return SoproTTS.from_pretrained(folder)


def _noise(values=None):
    """The makers have no option for their noise, so `torch.randn` gives zeros, or these values in turn."""

    def zeros(shape, **_):
        return torch.zeros(shape)

    def given(shape, **_):
        nonlocal values
        drawn, values = values[: shape[-1]], values[shape[-1] :]
        return torch.from_numpy(drawn.T.copy()).reshape(shape)

    return mock.patch("torch.randn", zeros if values is None else given)


@functools.lru_cache(4)
def _reference(folder, clip):
    with _noise():
        return _load(folder).prepare_reference(clip)


def resample(samples, source_rate, target_rate):
    return audio.resample(torch.from_numpy(samples), source_rate, target_rate).numpy()


def crop_and_level(samples, seconds, room_tone):
    with _noise(room_tone):
        levelled, level_db = audio.normalize_reference(
            audio.crop_on_pause(torch.from_numpy(samples), seconds, 24_000), 24_000
        )
    return levelled.numpy(), level_db


def token_ids(folder, texts, limit, language):
    encode = _load(folder).tokenizer.encode
    return [[encode(segment, language) for segment in text.split_text(one, limit)] for one in texts]


def encode(folder, samples):
    """Of samples that are cropped and levelled already."""
    tts, wave = _load(folder), torch.from_numpy(samples)[None]
    traits = tts.speaker_encoder(torchaudio.functional.resample(wave, 24_000, 16_000))
    tokens = tts.semantic_encoder.encode(wave)
    return {
        "tokens": tokens[0].numpy(),
        "mel": ((tts.vocoder.mel(wave) - tts.mel_mean) / tts.mel_std)[0].T.numpy(),
        "condition": tts.model.build_condition(**traits).numpy(),
        "speaker": tts.model.acoustic_head._speaker_embedding(tts.model.build_condition(**traits), torch.float).numpy(),
        "style": tts.model.style_prefix(tts.model.embed_semantic(tokens[:, :160]))[0].numpy(),
    }


def language_model(folder, clip, words, language, count):
    """The first logits, and `count` greedy tokens."""
    tts, reference = _load(folder), _reference(folder, clip)
    ids = tts.tokenizer.encode_tensor(words, language, "cpu")
    prompt = (ids, reference.semantic_tokens[:, :160], reference.semantic_tokens[:, :120])
    prefix = tts.model.build_prefix(*prompt)
    greedy = {"temperature": 0, "top_p": 1, "top_k": 0}
    chunks = tts.model.stream_semantic_tokens(*prompt, chunk_size=count, max_steps=count, min_steps=count, **greedy)
    return tts.model.decoder(prefix.shape[1]).prefill(prefix)[0].numpy(), next(chunks)[0].tolist()


def solve(folder, clip, tokens, noise, steps):
    tts, reference = _load(folder), _reference(folder, clip)
    given = reference.mel.shape[-1]
    prompt = torch.nn.functional.pad(reference.mel, (0, len(noise) - given))
    mask = (torch.arange(len(noise)) < given).float()[None, None]
    all_tokens = torch.cat([reference.semantic_tokens, torch.tensor([tokens])], dim=1)
    start = torch.from_numpy(noise.T.copy())[None]
    return (
        tts.model.acoustic_head.solve(start, all_tokens, reference.cond_vec, prompt, mask, steps)[0].T[given:].numpy()
    )


def render_live(folder, clip, tokens, noise, steps, chunk_frames):
    """Untrimmed samples."""
    tts, reference = _load(folder), _reference(folder, clip)
    voice = (reference.semantic_tokens, reference.mel, reference.cond_vec, tts.mel_mean, tts.mel_std)
    with _noise(noise), torch.inference_mode():
        session = StreamSession(tts.model, tts.vocoder, *voice, chunk_frames, 4, steps, 32, len(noise))
        pieces = [session.push(part) for part in torch.tensor([tokens]).split(chunk_frames // 4, dim=1)]
        return torch.cat([*(piece for piece in pieces if piece is not None), session.finish()]).numpy()


def vocode(folder, mel):
    tts = _load(folder)
    return tts.vocoder.decode(torch.from_numpy(mel.T.copy())[None] * tts.mel_std + tts.mel_mean)[0].numpy()


def speak(folder, clip, words, live, segment_characters, **options):
    tts, reference = _load(folder), dataclasses.replace(_reference(folder, clip), prompt_states={})
    with _noise(), mock.patch.object(tts.generation, "max_segment_chars", segment_characters):
        if live:
            return torch.cat([torch.zeros(0), *tts.stream(words, reference, **options)]).numpy()
        return tts.synthesize(words, reference, **options).numpy()


def speak_with_noise(folder, clip, words, seed, **options):
    """Offline, with the solver's starting noise left in."""
    torch.manual_seed(seed)
    return _load(folder).synthesize(words, _reference(folder, clip), **options).numpy()


def read(clip):
    return audio.load_audio(clip, 24_000).numpy().ravel()
