"""`alento evaluate`."""

import argparse
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from alento.cli import arguments as shared
from alento.cli.console import JobProgress, say, warn
from alento.engines import PRECISIONS
from alento.errors import InputError
from alento.text.languages import language_code

if TYPE_CHECKING:
    from alento.evaluation.lists import Case
    from alento.jobs.company import Company


def register(commands: "shared.Commands") -> None:
    summary = "score a model by word error rate and speaker similarity"
    parser = shared.add_command(commands, "evaluate", summary, "Run it again to go on where it stopped.")
    lists = "a list of Seed-TTS-eval, LibriSpeech-PC or MiniMax's set (default: built-in sentences)"
    parser.add_argument("list", nargs="?", type=Path, metavar="LIST", help=lists)
    parser.add_argument("--out", type=Path, default=Path("evaluation"), metavar="FOLDER", help="(default: %(default)s)")
    parser.add_argument(
        "--recordings", type=Path, metavar="FOLDER", help="of the list's prompts, if not in their place"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N cases")
    parser.add_argument("--compare", action="store_true", help="run int8 and f32, side by side")
    whisper = "a Whisper model's hub id or folder (default: %(default)s)"
    parser.add_argument("--recogniser", default="openai/whisper-large-v3", metavar="R", help=whisper)
    speakers = "an x-vector model's hub id or folder, a FILE.py, or none (default: %(default)s)"
    parser.add_argument("--speaker-model", default="microsoft/wavlm-base-plus-sv", metavar="S", help=speakers)
    shared.add_reading_arguments(parser)
    shared.add_speaking_arguments(parser)
    shared.add_model_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from alento.evaluation import report
    from alento.evaluation.judges import Judges
    from alento.evaluation.scoring import Examiner, recording_of
    from alento.jobs import crews
    from alento.jobs.company import Company
    from alento.jobs.pieces import Shelf
    from alento.jobs.runner import Runner

    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError("evaluate needs PyTorch and transformers; install Alento with its extra `eval`")
    runtime, options, out = shared.runtime(arguments), shared.options(arguments), arguments.out.expanduser()
    precisions = PRECISIONS if arguments.compare else [runtime.precision]
    companies = {one: Company(arguments.model, replace(runtime, precision=one), warn) for one in precisions}
    cases = _cases(arguments, companies[precisions[0]])
    compared = arguments.speaker_model.lower() != "none" and any(
        recording_of(case.prompt or arguments.voice) for case in cases
    )
    judges = Judges(arguments.recogniser, arguments.speaker_model if compared else None, runtime.device or "cpu")
    judges.load()  # now, so that a wrong name costs no hours of speaking
    out.mkdir(parents=True, exist_ok=True)
    examiner, runs = Examiner(judges, arguments.voice, options, out, JobProgress()), {}
    for precision, company in companies.items():
        runner = Runner(Shelf(out / ".pieces"), partial(crews.alone, company), JobProgress())
        runs[str(precision)] = examiner.examine(cases, company, runner)
        say(f"{precision}: {runner.made} made, {runner.reused} reused")
    settings = {"list": str(arguments.list or "built-in"), "model": arguments.model, "voice": arguments.voice}
    settings |= {"options": {name: value for name, value in options.items() if value is not None}}
    settings |= {"recogniser": judges.recogniser, "speaker model": judges.speaker_model}
    report.write_report(out, settings, cases, runs)
    for row in (report.HEADINGS, *map(report.cells, report.summarise(cases, runs))):
        print(
            "".join(
                f"{cell:{max(len(heading), 7) + 2}}" for cell, heading in zip(row, report.HEADINGS, strict=True)
            ).rstrip()
        )
    say(f"Listen in {out / report.PAGE_FILE}")


def _cases(arguments: argparse.Namespace, company: "Company") -> "list[Case]":
    from alento.evaluation.lists import built_in_cases, read_cases

    if arguments.limit is not None and arguments.limit < 1:
        raise InputError("--limit must be 1 or more")
    language = arguments.language and language_code(arguments.language)
    if arguments.list:
        return read_cases(arguments.list.expanduser(), arguments.recordings, language)[: arguments.limit]
    languages = [language] if language else company.languages(company.prepare(arguments.voice, {}, "")[0])
    if not (cases := [case for case in built_in_cases() if case.language in languages]):
        raise InputError(f"there are no built-in sentences in {', '.join(languages)}; give a list")
    return cases[: arguments.limit]
