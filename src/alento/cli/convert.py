"""`alento convert`."""

import argparse
from collections import Counter
from pathlib import Path

from alento.checkpoints.gguf.reading import open_gguf
from alento.checkpoints.gguf.recipe import TYPES, Rule
from alento.cli import arguments as shared
from alento.errors import InputError
from alento.synthesis.loading import locate, packable


def register(commands: "shared.Commands") -> None:
    parser = shared.add_command(
        commands,
        "convert",
        "pack a model into one GGUF file",
        "The file is smaller than the model's folder, and is laid out as audio.cpp's own files are.",
        "alento convert sopro --out sopro.gguf",
    )
    parser.add_argument("source", metavar="SOURCE", help="sopro, vieneu, a folder, a GGUF file or a Hugging Face id")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--out", type=Path, metavar="FILE", help="the file to write; its name ends in .gguf")
    task.add_argument("--inspect", action="store_true", help="describe the GGUF file SOURCE")
    kind = "how to store the model's numbers; q8_0 is the smallest (default: %(default)s)"
    parser.add_argument("--type", type=str.lower, choices=TYPES, default="q8_0", help=kind)
    rule = "another type for one tensor, or with a final * for all whose names start so; the first match counts"
    parser.add_argument("--keep-type", type=_rule, action="append", default=[], metavar="PATTERN=TYPE", help=rule)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.inspect:
        print(*describe(arguments.source), sep="\n")
        return
    from alento.checkpoints.gguf.writing import write_gguf

    if (out := arguments.out.expanduser()).suffix.lower() != ".gguf":
        raise InputError(f"{out} does not end in .gguf; choose a name that does")
    package, source = locate(arguments.source)
    bundle = packable(package).checked_bundle(source)
    if out.exists() and out.samefile(bundle.root):
        raise InputError(f"--out would overwrite the source, {out}; choose another name")
    write_gguf(bundle, packable(package).RECIPE, out, arguments.type, arguments.keep_type)
    print(f"{out}: {out.stat().st_size / 1e6:.0f} MB")


def describe(model: str) -> list[str]:
    """Return the lines that audio.cpp prints about a GGUF file, and then how many tensors have each type."""
    package, path = locate(model)
    if not (isinstance(path, Path) and path.is_file()):
        raise InputError(f"{model} is not a GGUF file; --inspect describes only those")
    bundle = open_gguf(path)
    tensors = [tensor for weights in bundle.weights.values() for tensor in weights.tensors.values()]
    return [
        f"gguf={path}",
        f"tensors={len(tensors)}",
        f"rank0_scalars={sum(not tensor.shape for tensor in tensors)}",
        f"embedded_sidecars={str(bool(bundle.files)).lower()}",
        f"embedded_model_spec={str(bundle.spec is not None).lower()}",
        f"model_spec_family={packable(package).RECIPE.family}",
        *(f"namespace={name}" for name in packable(package).RECIPE.namespaces if name in bundle.weights),
        *(f"type.{name}={count}" for name, count in Counter(tensor.storage.name for tensor in tensors).most_common()),
    ]


def _rule(text: str) -> Rule:
    pattern, _, kind = text.rpartition("=")
    if not pattern or kind.lower() not in TYPES:
        raise argparse.ArgumentTypeError(f"{text!r} is not PATTERN=TYPE, with TYPE one of {', '.join(TYPES)}")
    return pattern, kind.lower()
