"""Choose among the speakers of a Piper voice, which is written as `VOICE#SPEAKER`."""

from typing import TYPE_CHECKING

from alento.errors import InputError

if TYPE_CHECKING:
    from piper import PiperConfig

_MAX_LISTED = 120  # the largest voices have 904


def split_speaker(name: str) -> tuple[str, str | None]:
    """Return the voice's name, and the speaker if one is given."""
    voice, mark, speaker = name.partition("#")
    return voice, speaker.strip() if mark else None


def speaker_id(config: "PiperConfig", voice: str, speaker: str | None) -> int:
    """Return the number that the network knows a speaker by. Names come first, since many of them are numbers."""
    if speaker is None:
        return config.default_speaker_id
    names = config.speaker_id_map
    if speaker in names:
        return names[speaker]
    if len(alike := [id for name, id in names.items() if name.casefold() == speaker.casefold()]) == 1:
        return alike[0]
    if speaker in map(str, range(config.num_speakers)):
        return int(speaker)
    if config.num_speakers <= 1:
        raise InputError(f"the voice {voice} has only one speaker; leave out {'#' + speaker!r}")
    choices = f"a number from 0 to {config.num_speakers - 1}"
    if names:
        choices += f", or a name: {', '.join(list(names)[:_MAX_LISTED])}"
    if len(names) > _MAX_LISTED:
        choices += f", and {len(names) - _MAX_LISTED} more that {voice}.onnx.json lists"
    raise InputError(f"the voice {voice} has no speaker {speaker!r}; after the #, give {choices}")
