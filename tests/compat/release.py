"""The files that the release wrote."""

import json
from pathlib import Path

RELEASE = Path(__file__).with_name("70b84fc")


def frozen(name):
    return json.loads((RELEASE / f"{name}.json").read_text("utf-8"))
