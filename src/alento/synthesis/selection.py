"""Which model suits a voice and a text, when the user names none."""

from alento.casting import Found, no_such_voice
from alento.families import stock, vieneu
from alento.text.languages import is_vietnamese, language_code
from alento.voices.contents import Packaged, Preset


def select_family(voice: Found | str | None, language: str | None, text: str = "") -> str:
    """A family's name. A voice that is a string is a preset's name."""
    if isinstance(voice, str):
        if family := preset_family(voice):
            return family
        raise no_such_voice(voice)
    if language:
        vietnamese = language_code(language) == "vi"
    else:
        vietnamese = is_vietnamese(text) or (voice is not None and voice.contents.language == "vi")
    if voice is None:
        return "vieneu" if vietnamese else "stock"
    if isinstance(source := voice.contents.source, Preset):
        return source.family
    return "vieneu" if vietnamese or isinstance(source, Packaged) else "sopro"


def preset_family(name: str) -> str | None:
    return "stock" if stock.names_preset(name) else "vieneu" if vieneu.names_preset(name) else None
