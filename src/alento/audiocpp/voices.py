"""VieNeu voices that audio.cpp's requests bring in parts: codes or a recording, and an embedding."""

from collections.abc import Callable, Mapping
from pathlib import Path

from alento.arrays import Array
from alento.casting import Found
from alento.errors import InputError
from alento.families.protocol import Family
from alento.text.files import read_text_file
from alento.voices.contents import Contents, Packaged, Recording
from alento.voices.packaged import parse_codes, parse_embedding

PARTS = ("reference_codes", "speaker_embedding")  # each also with _file


def inlined(options: Mapping[str, object], locate: Callable[[Path], Path]) -> dict[str, object]:
    """With the contents of the parts' files in place of their names."""
    result = dict(options)
    for part in PARTS:
        if (file := result.pop(f"{part}_file", None)) is not None:
            result[part] = read_text_file(locate(Path(str(file))))
    return result


def assemble(family: Family, reference: Found | None, parts: Mapping[str, str]) -> Found:
    from alento.families.vieneu.family import VieNeu

    if not isinstance(family, VieNeu):
        raise InputError(f"{next(iter(parts))} is an option of VieNeu's; leave it out")
    codes = None
    if "reference_codes" in parts:
        codes = parse_codes(parts["reference_codes"], "reference_codes")
        if len(codes) == 1 and not codes.size % (books := family.checkpoint.config.n_vq):  # all on one line
            codes = codes.reshape(-1, books)
    elif reference is not None:
        codes = codes_of(family, reference)
    if "speaker_embedding" in parts:
        embedding = parse_embedding(parts["speaker_embedding"], "speaker_embedding")
    elif reference is not None:
        embedding = family.package(reference.contents).embedding
    else:
        raise InputError("codes alone are no one's voice; add speaker_embedding_file, or the recording")
    return Found(Contents(Packaged("the request's voice", embedding, codes)))


def codes_of(family: Family, reference: Found) -> Array:
    from alento.families.vieneu.family import VieNeu

    if not isinstance(family, VieNeu) or not isinstance(reference.contents.source, Recording):
        raise InputError("reference codes are made by VieNeu from a recording; give one with --voice-ref")
    return family.codes_of(reference.contents)
