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

_SPEAKER_INPUT = {
    "float[3] scales": "float[3] scales, int64[1] sid",
    "pitch = Add(ids, jitter)": "shift = Cast<to = 1>(sid)\n own = Add(ids, shift)\n pitch = Add(own, jitter)",
}


def write_piper(folder, name="en_US-tiny-low", rate=22_050, speakers=(), **settings):
    """With `speakers`, which are names in the order of their numbers, the graph has the input `sid`."""
    folder.mkdir(parents=True, exist_ok=True)
    graph = _GRAPH
    for plain, with_speakers in _SPEAKER_INPUT.items() if speakers else ():
        graph = graph.replace(plain, with_speakers)
    onnx.save(onnx.parser.parse_model(graph), folder / f"{name}.onnx")
    symbols = [*"_^$", *map(chr, range(32, 127)), *map(chr, range(0xE6, 0x400)), "ᵻ"]
    ids = {symbol: [index] for index, symbol in enumerate(dict.fromkeys(symbols))}
    config = {"audio": {"sample_rate": rate}, "espeak": {"voice": "en"}, "num_speakers": 1, "phoneme_id_map": ids}
    if speakers:
        config |= {"num_speakers": len(speakers), "speaker_id_map": {who: id for id, who in enumerate(speakers)}}
    (folder / f"{name}.onnx.json").write_text(json.dumps(config | settings | {"num_symbols": len(ids)}))
    return folder
