"""GGUF files put together by hand from the format's description, with none of Alento's writer."""

import json
import struct

import numpy as np

F32, F16, Q8_0, BF16 = 0, 1, 8, 30
_STRING, _ARRAY = 8, 9
_NUMBERS = {"uint8": 0, "uint32": 4, "int32": 5, "uint64": 10, "int64": 11}


def _string(text):
    data = text if isinstance(text, bytes) else text.encode()
    return struct.pack("<Q", len(data)) + data


def _value(value):
    if isinstance(value, str):
        return struct.pack("<I", _STRING) + _string(value)
    if isinstance(value, list):
        return struct.pack("<IIQ", _ARRAY, _STRING, len(value)) + b"".join(map(_string, value))
    return struct.pack("<IIQ", _ARRAY, _NUMBERS[value.dtype.name], len(value)) + value.tobytes()


def tensors_in(folder, files):
    """{full name: (shape, type, bytes)} of safetensors files, which `files` gives by namespace."""
    tensors = {}
    for namespace, name in files.items():
        data = (folder / name).read_bytes()
        end = 8 + int.from_bytes(data[:8], "little")
        for key, entry in json.loads(data[8:end]).items():
            if key != "__metadata__":
                stored = data[end + entry["data_offsets"][0] : end + entry["data_offsets"][1]]
                tensors[f"{namespace}/{key}"] = entry["shape"], {"F32": F32, "BF16": BF16}[entry["dtype"]], stored
    return dict(sorted(tensors.items()))


def gguf_bytes(tensors, files, **changes):
    """`changes` replace keys under `audiocpp.`, with __ for a dot; None leaves a key out."""
    fields = {
        "tensor_names": list(tensors),
        "tensor_ranks": np.array([len(shape) for shape, *_ in tensors.values()], np.int32),
        "tensor_shapes": np.array([size for shape, *_ in tensors.values() for size in shape], np.int64),
        "embedded_files__names": list(files),
        "embedded_files__offsets": np.cumsum([0, *map(len, files.values())], dtype=np.uint64),
        "embedded_files__data": np.frombuffer(b"".join(files.values()), np.uint8),
    } | changes
    fields = {f"audiocpp.{key.replace('__', '.')}": value for key, value in fields.items() if value is not None}
    fields = {"general.architecture": "audiocpp"} | fields
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(fields))
    head += b"".join(_string(key) + _value(value) for key, value in fields.items())
    body = bytearray()
    for index, (name, (shape, kind, data)) in enumerate(tensors.items()):
        sizes = list(reversed(shape))
        while len(sizes) > 1 and sizes[-1] == 1:
            sizes.pop()
        head += _string(name if len(name) < 64 else f"_audiocpp.{index}")
        head += struct.pack(f"<I{len(sizes)}QIQ", len(sizes), *sizes, kind, len(body))
        body += data + bytes(-len(data) % 32)
    return head + bytes(-len(head) % 32) + body
