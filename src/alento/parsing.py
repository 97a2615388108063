"""Parse option values that arrive as text: from the command line, a spreadsheet or a client."""

import json


def parse_value(text: str) -> object:
    """Return the number, or the JSON value such as true or false, that `text` spells; else `text` itself."""
    for read in (int, float, lambda value: json.loads(value.lower())):
        try:
            return read(text)
        except (ValueError, RecursionError):
            continue
    return text
