import json
import shutil

import numpy as np
import pytest

import alento
from alento.checkpoints.safetensors import open_safetensors
from tests.standins.sopro import tiny_with, write_sopro
from tests.standins.tensors import write_safetensors

TENSOR = "backbone.convnext.1.pwconv1.weight"


@pytest.fixture
def folder(tiny_sopro, tmp_path):
    return shutil.copytree(tiny_sopro, tmp_path / "model")


def edit_tensors(path, change):
    weights = open_safetensors(path)
    tensors = {name: (weights / name).read().copy() for name in weights.tensors}
    del weights
    change(tensors)
    write_safetensors(path, tensors)


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_each_stored_type_is_read(tmp_path, dtype):
    matrix = np.array([[1, -2.5], [0.125, 96]], np.float32)
    write_safetensors(tmp_path / "file", {"a.weight": matrix}, dtype, {"format": "pt"})
    assert (open_safetensors(tmp_path / "file") / "a.weight").read(np.array([1, 0])).tolist() == matrix[::-1].tolist()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda tensors: tensors.pop(TENSOR), f"lacks the tensor {TENSOR}"),
        (lambda tensors: tensors.update({TENSOR: tensors[TENSOR].T}), rf"{TENSOR} is \[32, 48\], not \[48, 32\]"),
        (lambda tensors: tensors.update(stray=tensors[TENSOR]), "unexpected tensor stray"),
    ],
)
def test_a_wrong_tensor_fails_by_name_even_with_a_warm_cache(folder, change, complaint):
    alento.load(folder)
    edit_tensors(folder / "vocoder.safetensors", change)
    with pytest.raises(alento.AlentoError, match=complaint):
        alento.load(folder)


def test_a_truncated_file_names_the_tensor(folder):
    path = folder / "vocoder.safetensors"
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(alento.AlentoError, match=r"head\.out\.weight is truncated"):
        alento.load(folder)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.model", "model.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"version https://git-lfs.github.com/spec/v1\n", b"[]"])
def test_a_missing_or_foreign_file_is_named(folder, name, content):
    (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    with pytest.raises(alento.AlentoError, match=f"{name}.*download"):
        alento.load(folder)


def test_a_config_value_of_the_wrong_type_is_named(folder):
    config = json.loads((folder / "config.json").read_text())
    config["model"]["ar_blocks"] = "two"
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(alento.AlentoError, match="ar_blocks"):
        alento.load(folder)


def test_weights_replaced_in_place_are_not_served_from_the_old_cache(folder, clip):
    def speak():
        return alento.load(folder).speak("Hello.", clip, seed=1).samples

    before = speak()
    edit_tensors(folder / "vocoder.safetensors", lambda tensors: tensors[TENSOR].__imul__(2))
    assert not np.array_equal(speak(), before)


@pytest.mark.parametrize(("keys", "limit"), [({}, 10_900), ({"causal": False, "band_limit_hz": 5000.0}, 5000)])
def test_the_launch_checkpoint_speaks_within_its_band(tmp_path, clip, keys, limit):
    config = tiny_with(vocoder={"num_layers": 14, **keys})
    model = alento.load(write_sopro(tmp_path, config, swing=0.3))  # below the limiter, which would add overtones
    options = {"seed": 1, "min_seconds": 2}
    for audio in (model.speak("Hello.", clip, **options), alento.Audio.join(model.stream("Hello.", clip, **options))):
        power = np.abs(np.fft.rfft(audio.samples)) ** 2
        hertz = np.fft.rfftfreq(len(audio.samples), 1 / 24_000)
        assert power[hertz > limit + 300].mean() < 1e-3 * power[abs(hertz - limit + 600) < 300].mean()
