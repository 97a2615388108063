"""Measures one step of each network that the `full` recipe trains, on the CPU, and estimates the recipe on H100s.

It runs the recipe's own stages on random weights, with a single clip in each batch. It needs about 20 GB of memory.
"""

import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

from alento import Audio
from alento.training.context import Context
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.monitor import Console
from alento.training.pipeline import STAGES
from alento.training.processes import Processes
from alento.training.recipes.reading import read_recipe
from alento.training.recipes.schema import Recipe
from alento.training.trainer import Step, Trainer
from benchmarks.harness import machine, print_table
from tests.standins.speech import babble

CLIP_SECONDS, GPUS = 10, 4
ASSUMED_FLOPS = {True: 200e12, False: 30e12}  # of one H100: a fifth of its peak in bf16; in float32, about half
STATE_BYTES = 16  # for each weight: itself, its gradient and AdamW's two moments, in float32
LARGE_V3_ENCODER = {"d_model": 1280, "encoder_layers": 32, "encoder_attention_heads": 20, "encoder_ffn_dim": 5120}
TEXT = "The quick brown fox jumps over the lazy dog, and then it sleeps until the sun goes down behind the hill number"


def attention_flops(products):
    """PyTorch's counter does not know the CPU's fused attention. Its arguments start [batch, heads, time, width]."""
    return lambda shape, *_, **__: 2 * products * int(np.prod(shape)) * shape[2]


def measure(trainer, dataset):
    """Return the weights, the FLOPs, the bytes kept for the backward pass, and the seconds of a step on one clip."""
    examples = dataset.shards[0].read()[:1]
    tensors = [x for objective in trainer.objectives for x in objective.tensors.values()]
    weights, kept = {x.untyped_storage().data_ptr() for x in tensors}, {}

    def keep(x):
        if (storage := x.untyped_storage()).data_ptr() not in weights:
            kept[storage.data_ptr()] = storage.nbytes()
        return x

    def step():
        trainer._step(Step(trainer.schedule.steps - 1, examples, np.random.default_rng(0)))

    attention = {
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: attention_flops(2),
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward: attention_flops(5),
    }
    with FlopCounterMode(display=False, custom_mapping=attention) as counter:
        step()
    with torch.autograd.graph.saved_tensors_hooks(keep, lambda x: x):
        started = time.perf_counter()
        step()
    seconds = time.perf_counter() - started
    for x in tensors:
        x.grad = None
    return sum(x.numel() for x in tensors), counter.get_total_flops(), sum(kept.values()), seconds


def row(trainer, dataset):
    (weights, flops, activations, seconds), schedule = measure(trainer, dataset), trainer.schedule
    memory = STATE_BYTES * weights + activations * schedule.batch / (GPUS * schedule.accumulate)
    hours = flops * schedule.batch * schedule.steps / (GPUS * ASSUMED_FLOPS[trainer.allows_bf16]) / 3600
    measured = [f"{weights / 1e6:.0f}M", f"{seconds:.1f} s", f"{flops / 1e9:,.0f}", f"{activations / 1e9:.2f} GB"]
    return [f"{trainer.context.stage}, {trainer.name}", *measured, f"{memory / 1e9:.0f} GB", f"{hours:.1f} h"]


def local_recipe(scratch):
    """`full`, but in float32, with a few made-up clips and a random Whisper, and without preference training."""
    for number in range(4):
        Audio(babble(CLIP_SECONDS, seed=number), 24_000).save(scratch / f"{number}.wav")
    (scratch / "list.tsv").write_text("file\ttext\n" + "".join(f"{n}.wav\t{TEXT} {n}.\n" for n in range(4)))
    decoder = {"decoder_layers": 1, "decoder_attention_heads": 20}
    whisper = transformers.WhisperModel(transformers.WhisperConfig(num_mel_bins=128, **LARGE_V3_ENCODER, **decoder))
    whisper.save_pretrained(scratch / "whisper")
    tables = read_recipe("full").model_dump() | {"precision": "f32", "preference": None}
    corpus = {"name": "own", "language": "en", "layout": "csv", "path": str(scratch / "list.tsv"), "held_out": 2}
    tables["data"] = {"recorded": [corpus]}
    tables["speech_tokenizer"]["whisper"] = str(scratch / "whisper")
    tables["ranking"] = {"takes": 2, "solver_steps": 1}
    tables["distillation"]["texts"] = tables["reflow"]["pairs"] = 1
    tables["pretraining"]["solver_steps"] = 1
    return Recipe.model_validate(tables)


def main():
    rows, checkpoint, console = [], PartialCheckpoint.empty(), Console(print, print, lambda *_: None)
    with (
        tempfile.TemporaryDirectory() as temporary,
        mock.patch.object(Trainer, "fit", lambda trainer, dataset, *_: rows.append(row(trainer, dataset))),
    ):
        recipe, root = local_recipe(Path(temporary)), Path(temporary, "run")
        for stage in (stage for stage in STAGES if getattr(recipe, stage.name, True)):
            (root / stage.name).mkdir(parents=True)
            context = Context(recipe, root, stage.name, Processes(torch.device("cpu")), console, scorers=None)
            checkpoint = stage.train(context, checkpoint)
    header = ["Network", "Weights", "A step", "GFLOPs", "Activations", "Memory of each H100", f"Time on {GPUS}"]
    print_table(f"The full recipe, from one clip of {CLIP_SECONDS} s on {machine()}", header, rows)


if __name__ == "__main__":
    main()
