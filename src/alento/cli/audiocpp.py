"""`alento audiocpp`: the flags of `audiocpp_cli`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from alento.audiocpp.options import translate
from alento.audiocpp.session import FAMILY_NAMES, Hardware, open_session
from alento.audiocpp.voices import inlined
from alento.cli import arguments as shared
from alento.cli.console import say
from alento.cli.convert import describe
from alento.errors import InputError
from alento.files import is_same_file

if TYPE_CHECKING:
    from alento.audiocpp.batches import CliRequest

# Flags of one kind, each with its help.
_PATHS = {
    "model": "the model's folder or GGUF file",
    "voice-ref": "a recording of the voice to copy",
    "audio": "the same as --voice-ref",
    "out": "the WAV file to write",
    "out-dir": "a folder for a batch's files, a stream's chunks, or VieNeu's reference codes",
    "batch-manifest-out": "a JSON file that lists what a batch made",
    "log-file": "accepted and ignored",
}
_SHORTCUTS = {
    "language": "the language of the text",
    "seed": "the same seed gives the same speech",
    "temperature": "how varied the speech is; 0 always takes the likeliest sound",
    "top-k": "choose among this many of the likeliest sounds",
    "top-p": "choose among the likeliest sounds that add up to this probability",
    "num-inference-steps": "how many steps Sopro takes to refine the sound",
    "text-chunk-size": "the most characters to say in one go",
    "repetition-penalty": "how strongly VieNeu avoids repeating itself",
    "max-tokens": "the most frames of 80 ms that VieNeu makes in one go",
}
_PAIRS = {
    "request-option": "an option for the speech",
    "session-option": "an option for the model",
    "load-option": "the same as --session-option",
}
_BATCHES = {
    "request-sequence": "run the requests in a JSON file",
    "batch-text-file": "say each line of a file",
    "batch-text-dir": "say each .txt, .md and .json file in a folder",
    "batch-audio-dir": "say the text in the voice of each .wav file in a folder",
}
_SWITCHES = {
    "metrics": "print how long the work took",
    "log": "accepted and ignored",
    "inspect": "describe the GGUF file, and stop",
    "list-loaders": "list the families that Alento runs, and stop",
    "version": "print the version, and stop",
}


def register(commands: "shared.Commands") -> None:
    parser = shared.add_command(
        commands,
        "audiocpp",
        "run a command that was written for audio.cpp",
        "Write `alento audiocpp` in place of `audiocpp_cli`, and keep the rest.",
        'alento audiocpp --task tts --model sopro.gguf --text "Hello." --voice-ref me.wav --out out.wav',
    )
    parser.allow_abbrev = False
    add = parser.add_argument
    add("--task", choices=("tts", "clon"), help="either one speaks the text")
    add("--family", help=f"the kind of model: {' or '.join(FAMILY_NAMES.values())}")
    add("--mode", choices=("offline", "streaming"), default="offline", help="make the audio whole, or chunk by chunk")
    add("--backend", default="cpu", help="where the model runs: cpu, cuda, hip or metal (default: %(default)s)")
    add("--device", type=int, default=0, help="the number of the GPU (default: %(default)s)")
    add("--threads", type=int, help="how many processor cores to use (default: all)")
    for flag, help in _PATHS.items():
        add(f"--{flag}", type=Path, metavar="PATH", help=help)
    for flag, help in {"text": "the text to say", **_SHORTCUTS}.items():
        add(f"--{flag}", metavar="VALUE", help=help)
    for flag, help in _PAIRS.items():
        add(f"--{flag}", type=_pair, action="append", default=[], metavar="KEY=VALUE", help=help)
    batches = parser.add_mutually_exclusive_group()
    for flag, help in _BATCHES.items():
        batches.add_argument(f"--{flag}", type=Path, metavar="PATH", help=help)
    add("--batch-audio-role", choices=("voice_ref",), help="what the files in --batch-audio-dir are for")
    add("--batch-merge-audio", choices=("none", "concat"), default="none", help="concat joins a batch into --out")
    add("--out-format", choices=("pcm16", "pcm24", "float32"), default="pcm16", help="how the WAV files store samples")
    for flag, help in _SWITCHES.items():
        add(f"--{flag}", action="store_true", help=help)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from importlib.metadata import version

    from alento.audiocpp.job import AudioCppJob, Outputs

    if arguments.version or arguments.list_loaders:
        print(f"alento {version('alento')}" if arguments.version else "\n".join(FAMILY_NAMES.values()))
        return
    if arguments.model is None or not (arguments.task or arguments.inspect):
        raise InputError("--task and --model are both needed")
    if arguments.log or arguments.log_file:
        _note("--log and --log-file are ignored: Alento keeps no log")
    hardware = Hardware(arguments.backend, arguments.device, arguments.threads)
    options = dict(arguments.load_option + arguments.session_option)
    session = open_session(arguments.model, arguments.family, hardware, options, _note)
    if arguments.inspect:
        print(*describe(session.model), sep="\n")
        return
    single = _request(arguments)
    _check_outputs(arguments, requests := _batch(arguments, single), single)
    outputs = Outputs(
        arguments.out, arguments.out_dir, arguments.batch_manifest_out, arguments.out_format, arguments.metrics
    )
    job = AudioCppJob(session, outputs)
    print(f"family={FAMILY_NAMES[session.family]}\ntask={arguments.task}\nmode={arguments.mode}", flush=True)
    if requests is not None:
        job.batch(requests)
    elif arguments.mode == "streaming":
        job.streaming(single)
    else:
        job.offline(single)


def _request(arguments: argparse.Namespace) -> "CliRequest":
    from alento.audiocpp.batches import CliRequest

    options: dict[str, object] = dict(arguments.request_option)
    for flag in _SHORTCUTS:
        flagged = getattr(arguments, name := flag.replace("-", "_"))
        if flagged is not None and translate({name: options.setdefault(name, flagged)}) != translate({name: flagged}):
            raise InputError(f"--{flag} contradicts the request option {name}; give only one")
    return CliRequest("", arguments.text, arguments.voice_ref or arguments.audio, inlined(options, Path))


def _batch(arguments: argparse.Namespace, base: "CliRequest") -> "list[CliRequest] | None":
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


def _check_outputs(arguments: argparse.Namespace, batch: "list[CliRequest] | None", single: "CliRequest") -> None:
    if arguments.mode == "streaming" and (batch or arguments.metrics):
        raise InputError("batches and --metrics are offline only; leave out --mode streaming")
    if batch and bool(arguments.out) != (arguments.batch_merge_audio == "concat"):
        raise InputError("in a batch, --out and --batch-merge-audio concat go together; give both or neither")
    voices = {request.voice for request in batch or [single] if isinstance(request.voice, Path)}
    written = [arguments.out, *(arguments.out_dir / f"{one.id}.wav" for one in batch or () if arguments.out_dir)]
    for path in filter(None, [*written, arguments.batch_manifest_out]):
        if path.exists() and any(is_same_file(voice, path) for voice in voices):
            raise InputError(f"the speech would overwrite the voice's own recording, {path}; choose another place")
        if any(is_same_file(text, path) for text in (arguments.request_sequence, arguments.batch_text_file) if text):
            raise InputError(f"writing {path} would overwrite the requests; choose another place")


def _pair(text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value


def _note(message: str) -> None:
    say(f"note: {message}")
