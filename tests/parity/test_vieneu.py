"""VieNeu against `vieneu` 3.8.3 and OpenMOSS's codec, on the same random checkpoint."""

import csv
import json
from functools import partial

import numpy as np
import pytest

import alento
from alento.audio.decode import decode_mono
from alento.audio.seams import Seams
from alento.engines import Runtime
from alento.engines.onnx.session import open_session
from alento.families.vieneu import codec, enrolment, text
from alento.families.vieneu.config import load_codec_config, load_model_config
from alento.families.vieneu.guard import Expectation, count_bursts
from alento.families.vieneu.language_model import Decoding, Repetition
from alento.families.vieneu.layout import codec_layout, model_layout
from alento.nn.sampling import Sampler
from alento.synthesis.loading import load_family
from alento.synthesis.preparation import prepare_voice
from tests.measures import assert_close, snr, spectral_distance
from tests.stages import decoded, joined
from tests.standins.vieneu import FULL, FULL_CODEC

pytestmark = pytest.mark.filterwarnings("ignore::alento.AlentoWarning")

PHONEMES = "sˈin tʃˈaː2w kˌaːɜc bˈaː6n."
TEXTS = [
    "Xin chào các bạn. Hôm nay trời đẹp quá!",
    "Tỉ lệ giải ngân đầu tư công đạt 68,5% kế hoạch năm, tức 1.234.567.890 đồng vào ngày 21/03/2025 lúc 14:30.",
    "Tôi đang học machine learning và dùng <en>open source software</en> trên laptop mới của mình.",
    "[cười] Thật à? Tôi không tin đâu [Thở dài], thôi kệ. [clear throat]\n[sigh]\nỪ [cuoi]!",
    'Anh ấy nói: "Đi thôi. Muộn rồi!" rồi bỏ đi (không ai cản. Không ai cả). Một dấu " lẻ. Vẫn tách câu… Hết',
    "Chương một\r\n\r\nỪ.\nĐược.\nNgày xưa có một cô bé sống ở bìa rừng cùng mẹ.\nHết.\nVâng.",
    "chúng tôi đi bộ qua cánh đồng sau khi trời tạnh mưa và dừng lại bên bờ sông bởi vì ai cũng mệt cho nên cả đoàn "
    "nghỉ ở đó đến khi trời tối rồi đếm được 987654321 con đom đóm tuy nhiên không ai tin - thế nhưng đó là thật, " * 3,
    "một hai ba bốn năm sáu bảy tám chín mười " * 9,
]


@pytest.fixture(scope="module")
def folder(full_vieneu):
    return full_vieneu


@pytest.fixture(scope="module")
def vieneu(folder, exact_engine):
    return load_family(folder, Runtime("f32", engine=exact_engine))


@pytest.fixture(scope="module")
def preset(folder):
    vieneu = load_family(folder, Runtime("f32"))
    return vieneu.package(prepare_voice(vieneu, None))


@pytest.fixture(scope="module")
def their_codes(oracle, folder, preset):
    return oracle("vieneu.greedy_codes", folder, PHONEMES, preset.embedding, preset.codes, 135)


def speech(path):
    return decode_mono(path.read_bytes(), path.name, 60)


def greedy_codes(family, embedding, reference, count, repetition):
    ids, greedy = family.tokenizer.encode(PHONEMES), Sampler(0, 0, 1)
    row = Decoding(ids, embedding, reference, greedy, repetition, np.random.default_rng(), count)
    return np.array(decoded(family.language_model, row).frames)


def test_the_stand_in_has_the_published_tensors_and_byte_sizes(folder, shared, tmp_path):
    config, codec_config = (
        load_model_config(folder / "config.json"),
        load_codec_config(folder / "speech_tokenizer/config.json"),
    )
    for name, layout in {"vieneu": model_layout(config), "moss-nano": codec_layout(codec_config)}.items():
        with (shared / "facts" / f"{name}-tensors.tsv").open() as table:
            rows = csv.DictReader(table, delimiter="\t")
            assert layout == {row["name"]: tuple(map(int, row["shape"].split(","))) for row in rows}
    assert sorted(path.stat().st_size for path in folder.rglob("*.safetensors")) == [87_922_568, 247_974_928]
    for ours, load, published in [(FULL, load_model_config, config), (FULL_CODEC, load_codec_config, codec_config)]:
        (tmp_path / "config.json").write_text(json.dumps(ours))
        assert load(tmp_path / "config.json") == published  # so the benchmark measures the published sizes


def test_greedy_codes(vieneu, preset, their_codes, published):
    ours = greedy_codes(vieneu, preset.embedding, preset.codes, 135, Repetition(1.2, 64))
    assert ours.tolist() == their_codes.tolist()
    if not published:  # which stop when the sentence is said
        assert len(their_codes) == 135 and min(len(set(book)) for book in their_codes.T) > 10


@pytest.mark.parametrize(("penalty", "window"), [(1.0, 64), (1.5, 3), (1.5, 0)])
def test_an_embedding_alone_and_other_penalties(oracle, vieneu, folder, preset, penalty, window):
    theirs = oracle("vieneu.greedy_codes", folder, PHONEMES, preset.embedding, None, 12, penalty, window)
    assert greedy_codes(vieneu, preset.embedding, None, 12, Repetition(penalty, window)).tolist() == theirs.tolist()


def test_the_codec_encoder(oracle, vieneu, folder, clips):
    samples, rate = speech(clips[0])
    samples = enrolment.resample(samples, rate, 48_000)[: 48_000 * 11 + 77]
    ours = codec.encode(vieneu.checkpoint.codec_weights, vieneu.checkpoint.codec_config, vieneu.engine, samples)
    assert ours.tolist() == oracle("vieneu.encode", folder, samples).tolist()
    assert len(ours) == 138 and len(set(ours[:, 0])) > 20


@pytest.fixture(scope="module")
def their_audio(oracle, folder, their_codes):
    return oracle("vieneu.decode", folder, their_codes)


def in_blocks(decoder, codes):
    caches = decoder.new_caches()
    return np.concatenate(
        [decoder.decode(block, caches) for block in np.split(codes, [1, 3, *range(6, len(codes), 8)])]
    )


def test_the_codec_decoder(vieneu, their_codes, their_audio):
    assert snr(their_audio, in_blocks(vieneu.decoder, their_codes)) >= 80


def test_the_codec_decoder_in_16_bits(folder, their_codes, their_audio, int8_runtime):
    family = load_family(folder, int8_runtime)
    assert family.precision_label == "int8"
    assert snr(their_audio, in_blocks(family.decoder, their_codes)) >= 30


def test_end_to_end(vieneu, their_audio):
    options = {"phonemes": True, "top_k": 1, "retries": 0, "auto_frame_cap": False, "max_tokens": 135}
    audio = alento.Model(vieneu).speak(PHONEMES, verbatim=True, **options)
    assert audio.sample_rate == 48_000
    assert spectral_distance(audio.samples, their_audio.mean(axis=1)) <= 0.02


@pytest.mark.parametrize("limit", [30, 60, 100, 256])
def test_chunks_phonemes_ids_and_caps(oracle, vieneu, folder, limit):
    for written in TEXTS:
        chunks = text.split(written, limit, 20, verbatim=True)
        phonemes = [text.phonemise(chunk.text) for chunk in chunks]
        ours = [chunk.text for chunk in chunks], phonemes, [chunk.pause for chunk in chunks[1:]]
        assert ours == oracle("vieneu.chunks", written, limit)
        assert [vieneu.tokenizer.encode(one) for one in phonemes] == oracle("vieneu.token_ids", folder, phonemes)


def test_the_published_token_ids(vieneu):
    expected = "159 325 149 154 358 319 325 141 327 94 163 350 326 141 327 311 143 342 325 141 327 98 154 90"
    assert vieneu.tokenizer.encode(PHONEMES) == [int(id) for id in expected.split()]


def test_frame_caps_and_syllables(oracle):
    written = [
        *" ".join(TEXTS[:5]).split(),
        "[cười]",
        "Được không?",
        "Hôm nay trời đẹp",
        "internationalisation",
        *TEXTS,
    ]
    phonemes = [text.phonemise(one) for one in written]
    ours = [(expected.frame_cap, expected.syllables) for expected in map(Expectation.of, phonemes)]
    assert ours == oracle("vieneu.expectations", phonemes)


def test_bursts_and_pauses(oracle, clips):
    pieces = [speech(clip)[0][start : start + 14_400] for clip in clips for start in (0, 16_000, 40_000)]
    assert [count_bursts(piece, 16_000) for piece in pieces] == oracle("vieneu.bursts", pieces, 16_000)
    pauses, seams = [0.7, 0.5, 0.3] * 10, Seams(16_000)
    ours = [joined(seams, np.split(piece, 9), pause) for piece, pause in zip(pieces, [0, *pauses[1:]], strict=True)]
    whole = np.concatenate([samples for segment in ours for samples in segment])
    assert np.array_equal(whole, oracle("vieneu.join", pieces, 16_000, pauses[1:]))


@pytest.mark.parametrize("index", [0, 3, 7])
def test_the_steps_of_enrolment(oracle, folder, clips, index):
    samples, rate = speech(clips[index])
    assert np.array_equal(enrolment.trim(samples), oracle("vieneu.trim", samples))
    wide = enrolment.resample(samples, rate, enrolment.DENOISER_RATE)
    denoised = enrolment.denoise(wide, partial(open_session(folder / "denoiser.onnx", 1).run, None))
    assert_close(denoised, oracle("vieneu.denoise", folder, samples, rate), 1e-4)
    assert_close(enrolment.filterbank_features(samples, rate), oracle("vieneu.features", samples, rate))


@pytest.mark.parametrize("denoise", [True, False])
def test_enrolment_as_a_whole(oracle, vieneu, folder, clips, denoise):
    ours = vieneu.package(prepare_voice(vieneu, clips[1], denoise=denoise))
    embedding, codes = oracle("vieneu.enrol", folder, *speech(clips[1]), denoise)
    assert_close(ours.embedding, embedding, 1e-2)
    assert ours.codes.tolist() == codes.tolist()
