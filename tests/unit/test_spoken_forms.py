import csv
import re
from pathlib import Path

import pytest

from alento import spoken_form

CASES = [
    row
    for path in sorted((Path(__file__).parents[1] / "cases").glob("*.tsv"))
    for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
]


def bare(text, language):
    return ("" if language == "de" else " ").join(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['lang']} {case['written']}")
def test_spoken_form(case):
    said = spoken_form(case["written"].replace("-\\n", "-\n"), case["lang"])
    assert bare(said, case["lang"]) in [bare(reading, case["lang"]) for reading in case["spoken"].split(" | ")]
    assert case["kind"] != "unchanged" or said == " ".join(case["written"].split())
