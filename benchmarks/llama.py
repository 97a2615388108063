"""Sopro's language model beside llama.cpp, which runs a random Qwen3 of the same shape in Q8_0."""

import json
import shutil
import statistics
import subprocess

import gguf
import numpy as np

from alento.families.sopro.config import load_config
from benchmarks.harness import Contender, print_table

PROMPT_TOKENS, NEW_TOKENS = 192, 235  # about those of 10 s of speech


def write_model(path, config):
    width, head_dim = config.ar_model_dim, config.ar_model_dim // config.ar_heads
    hidden, vocabulary = round(config.ar_ffn_mult * width), config.semantic_vocab_size + 2
    writer, rng = gguf.GGUFWriter(path, "qwen3"), np.random.default_rng(0)
    writer.add_block_count(config.ar_blocks)
    writer.add_context_length(2048)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_head_count(config.ar_heads)
    writer.add_head_count_kv(config.ar_kv_heads)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_vocab_size(vocabulary)
    writer.add_tokenizer_model("none")
    block = {"attn_norm": (width,), "attn_q_norm": (head_dim,), "attn_k_norm": (head_dim,), "ffn_norm": (width,)}
    block |= {"attn_q": (width, width), "attn_output": (width, width), "ffn_down": (width, hidden)}
    block |= dict.fromkeys(("attn_k", "attn_v"), (config.ar_kv_heads * head_dim, width))
    block |= dict.fromkeys(("ffn_gate", "ffn_up"), (hidden, width))
    shapes = {"token_embd": (vocabulary, width), "output_norm": (width,), "output": (vocabulary, width)}
    shapes |= {f"blk.{index}.{name}": shape for index in range(config.ar_blocks) for name, shape in block.items()}
    for name, shape in shapes.items():
        kind = gguf.GGMLQuantizationType.Q8_0 if len(shape) == 2 else gguf.GGMLQuantizationType.F32
        values = rng.standard_normal(shape, np.float32) / shape[-1] ** 0.5 + (len(shape) == 1)
        writer.add_tensor(f"{name}.weight", gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def llama_rates(path, threads):
    """The faster of its two kinds of attention, for each of the two rates."""

    def best(*test):
        command = ["llama-bench", "-m", path, "-t", threads, "-r", 2, "-fa", "0,1", "-o", "json", *test]
        results = json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)
        return max(result["avg_ts"] for result in results)

    return best("-p", PROMPT_TOKENS, "-n", 0), best("-p", 0, "-n", NEW_TOKENS, "-d", PROMPT_TOKENS)


def compare(scratch, folder, clip, threads, repeats):
    if not shutil.which("llama-bench"):
        print("\nllama.cpp is left out: there is no llama-bench on the PATH.")
        return
    write_model(path := scratch / "qwen3.gguf", load_config(folder / "config.json").model)
    with Contender("alento", "native") as ours:
        ours.run("load_model", folder, clip, threads, "native")
        rounds = [
            (*llama_rates(path, threads), *ours.run("language_model_rates", PROMPT_TOKENS, NEW_TOKENS))
            for _ in range(1 + repeats)
        ]
    rates = [statistics.median(values) for values in zip(*rounds[1:], strict=True)]
    names = (f"A prompt of {PROMPT_TOKENS} tokens", f"Decoding {NEW_TOKENS} more")
    rows = [
        [name, f"{theirs:.0f}", f"{own:.0f} ({own / theirs:.1f}x)"]
        for name, theirs, own in zip(names, rates[:2], rates[2:], strict=True)
    ]
    print_table("Sopro's language model, in tokens a second", ["", "llama.cpp", "alento native"], rows)
