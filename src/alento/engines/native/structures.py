"""The structures of `cpp/types.h`, `cpp/frame.h` and the start of `cpp/kernel.h`, field by field."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_double, c_float, c_int32, c_void_p
from typing import Any

ACTIVATIONS = {"gelu": 1, "gelu_tanh": 2, "swiglu": 3}


def _fields(*runs: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in runs for name in names.split()]


class Kernel(Structure):
    _fields_ = _fields((c_char_p, "name"), (ctypes.c_int, "panel interleave zero_point"))


class Matrix(Structure):
    _fields_ = _fields((c_void_p, "weights scales bias"), (c_int32, "inputs outputs"))


class Block(Structure):
    _fields_ = _fields((Matrix, "qkv out up down"), (c_void_p, "q_norm k_norm"))


class Stack(Structure):
    _fields_ = _fields(
        (POINTER(Block), "blocks"),
        (c_void_p, "frequencies"),
        (Matrix, "entry head"),
        (c_int32, "depth width heads kv_heads head_dim window activation"),
        (c_float, "eps"),
        (c_bool, "causal layer_norm adjacent_pairs ends_in_norm"),
    )


class Sampler(Structure):
    _fields_ = _fields((c_double, "temperature top_p"), (c_int32, "top_k"))


class FrameModel(Structure):
    _fields_ = _fields(
        (POINTER(Stack), "backbone depth"),
        (c_void_p, "backbone_modulation depth_modulation"),
        (POINTER(Matrix), "heads"),
        (c_void_p, "slots opening embeddings"),
        (c_int32, "codebooks"),
    )


class FrameCall(Structure):
    _fields_ = _fields((c_void_p, "x penalties draws result"), (Sampler, "sampler"), (c_int32, "rows"))
