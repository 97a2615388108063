"""`alento verify`."""

import argparse
from pathlib import Path

from alento.cli import arguments as shared
from alento.errors import ModelError


def register(commands: "shared.Commands") -> None:
    parser = shared.add_command(
        commands,
        "verify",
        "check that a model works on this computer",
        "It checks the model's files, its results and its speed, and prints a report that you can share.",
        "alento verify --model sopro",
    )
    parser.add_argument("--model", default="sopro", metavar="M", help=f"{shared.MODELS} (default: %(default)s)")
    parser.add_argument(
        "--voice", metavar="V", help="the voice to test with (default: the model's own, or a test signal)"
    )
    shared.add_runtime_arguments(parser.add_argument_group("engine"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    import platform
    from importlib.metadata import version

    from alento.verification import verify

    findings = verify(arguments.model, shared.runtime(arguments), arguments.voice)
    failed, notes = (sum(one.status == status for one in findings) for status in ("FAILED", "note"))
    verdict = (
        f"FAILED {failed} of {len(findings)} checks" if failed else f"passed, with {notes} note{'s' * (notes != 1)}"
    )
    packages = ", ".join(f"{name} {version(name)}" for name in ("alento", "onnxruntime", "numpy", "av"))
    width = max(len(one.subject) for one in findings)
    lines = [f"{one.status:6} {one.subject:{width}}  {one.detail}" for one in findings]
    block = "\n".join([packages, f"Python {platform.python_version()} on {platform.platform()}", "", *lines])
    print(f"Verdict: {verdict}. To report a problem, paste this block:\n")
    print(f"```text\n{block.replace(str(Path.home()), '~')}\n```")
    if failed:
        raise ModelError("the model failed its checks; the lines marked FAILED say why")
