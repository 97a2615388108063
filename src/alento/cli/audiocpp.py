"""`alento audiocpp`: the flags of `audiocpp_cli`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from alento.audiocpp.options import translate
from alento.audiocpp.session import FAMILY_NAMES, Machine, open_session
from alento.audiocpp.voices import inlined
from alento.cli import arguments as shared
from alento.cli.console import say
from alento.cli.convert import describe
from alento.errors import InputError

if TYPE_CHECKING:
    from alento.audiocpp.batches import Request

_SHORTCUTS = "language seed temperature top-k top-p num-inference-steps text-chunk-size repetition-penalty max-tokens"
_BATCHES = ("request-sequence", "batch-text-file", "batch-text-dir", "batch-audio-dir")


def register(commands: "shared.Commands") -> None:
    summary = "run a command that was written for audiocpp_cli"
    parser = commands.add_parser("audiocpp", help=summary, description=f"R{summary[1:]}.", allow_abbrev=False)
    parser.add_argument("--task", choices=("tts", "clon"))
    parser.add_argument("--family", help=", ".join(FAMILY_NAMES.values()))
    parser.add_argument("--mode", choices=("offline", "streaming"), default="offline")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--threads", type=int)
    for flag in ("model", "voice-ref", "audio", "out", "out-dir", "batch-manifest-out", "log-file"):
        parser.add_argument(f"--{flag}", type=Path, metavar="PATH")
    for flag in ("text", *_SHORTCUTS.split()):
        parser.add_argument(f"--{flag}", metavar="VALUE")
    for flag in ("request-option", "session-option", "load-option"):
        parser.add_argument(f"--{flag}", type=_pair, action="append", default=[], metavar="KEY=VALUE")
    batches = parser.add_mutually_exclusive_group()
    for flag in _BATCHES:
        batches.add_argument(f"--{flag}", type=Path, metavar="PATH")
    parser.add_argument("--batch-audio-role", choices=("voice_ref",))
    parser.add_argument("--batch-merge-audio", choices=("none", "concat"), default="none")
    parser.add_argument("--out-format", choices=("pcm16", "pcm24", "float32"), default="pcm16")
    for flag in ("metrics", "log", "inspect", "list-loaders", "version"):
        parser.add_argument(f"--{flag}", action="store_true")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from importlib.metadata import version

    from alento.audiocpp.performing import Outputs, Performer

    if arguments.version or arguments.list_loaders:
        print(f"alento {version('alento')}" if arguments.version else "\n".join(FAMILY_NAMES.values()))
        return
    if arguments.model is None or not (arguments.task or arguments.inspect):
        raise InputError("--task and --model are both needed")
    if arguments.log or arguments.log_file:
        _note("--log and --log-file are ignored: Alento keeps no log")
    machine = Machine(arguments.backend, arguments.device, arguments.threads)
    options = dict(arguments.load_option + arguments.session_option)
    session = open_session(arguments.model, arguments.family, machine, options, _note)
    if arguments.inspect:
        print(*describe(session.model), sep="\n")
        return
    single = _request(arguments)
    _check_outputs(arguments, requests := _batch(arguments, single), single)
    outputs = Outputs(
        arguments.out, arguments.out_dir, arguments.batch_manifest_out, arguments.out_format, arguments.metrics
    )
    performer = Performer(session, outputs)
    print(f"family={FAMILY_NAMES[session.family]}\ntask={arguments.task}\nmode={arguments.mode}", flush=True)
    if requests is not None:
        performer.batch(requests)
    elif arguments.mode == "streaming":
        performer.streaming(single)
    else:
        performer.offline(single)


def _request(arguments: argparse.Namespace) -> "Request":
    from alento.audiocpp.batches import Request

    options: dict[str, object] = dict(arguments.request_option)
    for name in _SHORTCUTS.replace("-", "_").split():
        flagged = getattr(arguments, name)
        if flagged is not None and translate({name: options.setdefault(name, flagged)}) != translate({name: flagged}):
            raise InputError(f"--{name.replace('_', '-')} contradicts the request option {name}; give only one")
    return Request("", arguments.text, arguments.voice_ref or arguments.audio, inlined(options, Path))


def _batch(arguments: argparse.Namespace, base: "Request") -> "list[Request] | None":
    from alento.audiocpp import batches

    if path := arguments.request_sequence:
        requests = batches.from_sequence(path)
    elif path := arguments.batch_text_file:
        requests = batches.from_text_file(path, base)
    elif path := arguments.batch_text_dir:
        requests = batches.from_text_folder(path, base)
    elif path := arguments.batch_audio_dir:
        requests = batches.from_audio_folder(path, base)
    else:
        return None
    if not (listed := list(requests)):
        raise InputError(f"{path} holds no requests; add some")
    return listed


def _check_outputs(arguments: argparse.Namespace, batch: "list[Request] | None", single: "Request") -> None:
    if arguments.mode == "streaming" and (batch or arguments.metrics):
        raise InputError("batches and --metrics are offline only; leave out --mode streaming")
    if batch and bool(arguments.out) != (arguments.batch_merge_audio == "concat"):
        raise InputError("in a batch, --out and --batch-merge-audio concat go together; give both or neither")
    voices = {request.voice.resolve() for request in batch or [single] if isinstance(request.voice, Path)}
    written = [arguments.out, *(arguments.out_dir / f"{one.id}.wav" for one in batch or () if arguments.out_dir)]
    if clash := next((path for path in written if path and path.resolve() in voices), None):
        raise InputError(f"the speech would overwrite the voice's own recording, {clash}; choose another place")


def _pair(text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value


def _note(message: str) -> None:
    say(f"note: {message}")
