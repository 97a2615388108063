"""`alento train`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from alento.cli import arguments as shared
from alento.cli.console import JobProgress, say, warn
from alento.errors import InputError


def register(commands: "shared.Commands") -> None:
    parser = shared.add_command(
        commands,
        "train",
        "train a Sopro model, or teach one a new language",
        "A recipe names the recordings and sets each stage. If it stops, run it again to continue.",
        "alento train mini --out runs/mini",
    )
    parser.add_argument("recipe", metavar="RECIPE", help="a TOML file, or a built-in recipe: mini, full, new-language")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="where to keep the work (default: runs/RECIPE)")
    parser.add_argument("--base", metavar="M", help="the Sopro model to start from, in place of the recipe's own")
    parser.add_argument("--until", metavar="STAGE", help="stop after this stage")
    parser.add_argument("--device", metavar="D", help="where it runs: cpu, cuda or cuda:N (default: a GPU if any)")
    parser.add_argument("--print", action="store_true", help="only print the recipe, to copy and change it")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from alento.training.recipes.reading import read_recipe, recipe_text

    if arguments.print:
        print(recipe_text(arguments.recipe), end="")
        return
    recipe = read_recipe(arguments.recipe, arguments.base)
    if not all(map(find_spec, ("torch", "transformers", "jiwer", "tensorboard"))):
        raise InputError("train needs PyTorch, transformers and TensorBoard; install Alento with its extra `train`")
    from alento.training.monitor import Console
    from alento.training.pipeline import train

    progress = JobProgress()
    console = Console(say, warn, lambda task, done, total, left: progress.show(f"{task}: {done:,} of {total:,}", left))
    out = (arguments.out or Path("runs", Path(arguments.recipe).stem)).expanduser()
    train(recipe, out, console, arguments.device, arguments.until)
