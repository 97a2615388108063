"""A Piper voice of a few hundred bytes, which draws its own noise in two places as the real ones do."""

import json

import onnx
import onnx.parser

_GRAPH = """
<ir_version: 8, opset_import: ["": 15]>
voice (int64[1, N] input, int64[1] input_lengths, float[3] scales) => (float[1, M] output) {
    ids = Cast<to = 1>(input)
    jitter = RandomNormalLike(ids)
    pitch = Add(ids, jitter)
    repeats = Constant<value = int64[2] {1, 200}>()
    tiled = Tile(pitch, repeats)
    breath = RandomNormalLike(tiled)
    mixed = Add(tiled, breath)
    output = Sin(mixed)
}
"""


def write_piper(folder, name="en_US-tiny-low", rate=22_050):
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(onnx.parser.parse_model(_GRAPH), folder / f"{name}.onnx")
    symbols = [*"_^$", *map(chr, range(32, 127)), *map(chr, range(0xE6, 0x400)), "ᵻ"]
    ids = {symbol: [index] for index, symbol in enumerate(dict.fromkeys(symbols))}
    config = {"audio": {"sample_rate": rate}, "espeak": {"voice": "en"}, "num_speakers": 1, "phoneme_id_map": ids}
    (folder / f"{name}.onnx.json").write_text(json.dumps(config | {"num_symbols": len(ids)}))
    return folder
