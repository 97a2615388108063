"""`alento voice`: the library of saved voices."""

import argparse
from pathlib import Path

from alento.casting import cast
from alento.cli import arguments as shared
from alento.engines import Runtime
from alento.errors import InputError
from alento.files import atomic_write
from alento.synthesis.loading import FAMILIES, load_family
from alento.voices.archive import SUFFIX, read_archive
from alento.voices.contents import Contents, Recording
from alento.voices.library import Library
from alento.voices.packaged import CODES_FILE, EMBEDDING_FILE, read_packaged, write_packaged
from alento.voices.speech import findings_of


def register(commands: "shared.Commands") -> None:
    parser = commands.add_parser("voice", help="keep voices", description="Keep voices under names.")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    add = actions.add_parser("add", help="save a voice from a recording")
    add.add_argument("name", metavar="NAME")
    add.add_argument("clip", metavar="CLIP", help="5 to 15 seconds of one person talking")
    add.add_argument("--language", metavar="L", help="the language that the voice speaks by default")
    add.add_argument("--ref-seconds", type=float, metavar="S", help="how much of the recording to use")
    add.add_argument("--no-denoise", dest="denoise", action="store_const", const=False, help="skip vieneu's denoiser")
    add.add_argument("--replace", action="store_true", help="set aside a saved voice of that name")
    shared.add_model_arguments(add)
    add.set_defaults(run=_add)

    actions.add_parser("list", help="list the saved voices").set_defaults(run=_list)

    show = actions.add_parser("show", help="describe a saved voice")
    show.add_argument("name", metavar="NAME")
    show.set_defaults(run=_show)

    export = actions.add_parser("export", help="copy a voice out, as a backup or to move it")
    export.add_argument("name", metavar="NAME")
    export.add_argument("file", nargs="?", type=Path, metavar="FILE", help=f"(default: NAME{SUFFIX})")
    form = export.add_mutually_exclusive_group()
    form.add_argument("--recording", action="store_true", help="write the original recording instead")
    form.add_argument("--packaged", action="store_true", help="write vieneu's embedding and codes, in the folder FILE")
    export.add_argument("--model", default="vieneu", metavar="M", help="for --packaged (default: %(default)s)")
    export.add_argument("--replace", action="store_true", help="overwrite FILE")
    export.set_defaults(run=_export)

    bring_in = actions.add_parser("import", help=f"save a voice from a {SUFFIX} file or a packaged folder")
    bring_in.add_argument("file", type=Path, metavar="FILE")
    bring_in.add_argument("name", nargs="?", metavar="NAME", help="(default: the file's name)")
    bring_in.add_argument("--replace", action="store_true", help="set aside a saved voice of that name")
    bring_in.set_defaults(run=_import)

    remove = actions.add_parser("remove", help="move a voice to the library's folder of removed voices")
    remove.add_argument("name", metavar="NAME")
    remove.add_argument("--forever", action="store_true", help="delete it, with its recording")
    remove.set_defaults(run=_remove)


def _add(arguments: argparse.Namespace) -> None:
    Library().check_name(arguments.name, replace=arguments.replace)
    family, source = shared.load_for_voice(arguments, arguments.clip)
    settings = {name: getattr(arguments, name) for name in ("language", "ref_seconds", "denoise")}
    voice = cast(family, source, report=lambda _: None, **settings)
    _print_findings(voice)
    _save(arguments.name, voice, arguments.replace)


def _print_findings(voice: Contents) -> None:
    if findings := findings_of(voice):
        print(f"found: {findings.summary}")
        for warning in findings.warnings:
            print(f"warning: {warning}")
        if findings.warnings:
            print("Best are 5 to 15 seconds of one person in a quiet room, a hand's length from the microphone.")


def _import(arguments: argparse.Namespace) -> None:
    voice = Contents(read_packaged(arguments.file)) if arguments.file.is_dir() else read_archive(arguments.file)
    _save(arguments.name or arguments.file.resolve().stem, voice, arguments.replace)


def _save(name: str, voice: Contents, replace: bool) -> None:
    path = Library().add(name, voice, replace=replace)
    print(f"Saved {path.stem} at {path}")
    print(f'Try it: alento speak "This is my voice." --voice "{path.stem}"')


def _list(arguments: argparse.Namespace) -> None:
    for path in Library().paths():
        try:
            voice = read_archive(path)
            print(f"{path.stem}\t{voice.language or '-'}\t{voice.source.name}")
        except InputError as error:  # one bad file must not hide the others
            print(f"{path.stem}\t-\t{error}")


def _show(arguments: argparse.Namespace) -> None:
    path = Library().path(arguments.name)
    voice = read_archive(path)
    facts = {"name": path.stem, "file": path, "language": voice.language or "not set"}
    if isinstance(source := voice.source, Recording):
        facts |= {"recording": f"{source.name}, {len(source.data):,} bytes", "sha256": source.sha256}
        facts |= {
            "prepared for": ", ".join(sorted({key.partition("-")[0] for key in voice.derived} & {*FAMILIES})) or "none"
        }
    else:
        facts |= {"recording": "none", "source": source.name}
    for label, value in facts.items():
        print(f"{label}: {value}")
    _print_findings(voice)


def _export(arguments: argparse.Namespace) -> None:
    path = Library().path(arguments.name)
    if arguments.packaged:
        _export_packaged(arguments, arguments.file or Path(path.stem))
        return
    source = read_archive(path).source
    if not arguments.recording:
        name, data = path.name, path.read_bytes()
    elif isinstance(source, Recording):
        name, data = path.stem + Path(source.name).suffix, source.data
    else:
        raise InputError(f"{path.stem} came with no recording; leave out --recording")
    target = arguments.file or Path(name)
    target = target / name if target.is_dir() else target
    if target.exists() and not arguments.replace:
        raise InputError(f"{target} exists already; choose another name, or pass --replace")
    with atomic_write(target, private=True) as file:
        file.write(data)
    print(f"Wrote {target}")


def _export_packaged(arguments: argparse.Namespace, folder: Path) -> None:
    from alento.families.vieneu.family import VieNeu

    if any((folder / name).exists() for name in (CODES_FILE, EMBEDDING_FILE)) and not arguments.replace:
        raise InputError(f"{folder} holds a voice already; choose another folder, or pass --replace")
    family = load_family(arguments.model, Runtime())
    if not isinstance(family, VieNeu):
        raise InputError(f"packaged voices are vieneu's, and {arguments.model} is {family.name}; leave out --model")
    write_packaged(family.package(cast(family, arguments.name)), folder)
    print(f"Wrote {folder}")


def _remove(arguments: argparse.Namespace) -> None:
    if kept := Library().remove(arguments.name, forever=arguments.forever):
        print(f"Removed {arguments.name}. Its file is now {kept}: import it to undo this, or delete it.")
    else:
        print(f"Deleted {arguments.name}.")
