"""The results, as JSON and as a page to listen through."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from html import escape
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from string import Template

from alento.evaluation.lists import Case
from alento.evaluation.scoring import Score
from alento.files import atomic_write

JSON_FILE, PAGE_FILE = "results.json", "report.html"
HEADINGS = ("Run", "Language", "Cases", "WER", "WER in spoken form", "Similarity")

Runs = Mapping[str, list[Score]]  # for each precision, in the order of the cases


def summarise(cases: list[Case], runs: Runs) -> list[dict[str, object]]:
    """Means over the cases, as the benchmarks take them."""
    rows: list[dict[str, object]] = []
    for language in dict.fromkeys(case.language for case in cases):
        for run, all_scores in runs.items():
            scores = [score for case, score in zip(cases, all_scores, strict=True) if case.language == language]
            similarities = [score.similarity for score in scores if score.similarity is not None]
            rows.append(
                {"run": run, "language": language, "cases": len(scores)}
                | {"wer": fmean(s.wer for s in scores), "spoken_wer": fmean(s.spoken_wer for s in scores)}
                | {"similarity": fmean(similarities) if similarities else None}
            )
    return rows


def cells(row: Mapping[str, object]) -> list[str]:
    """Under `HEADINGS`."""
    rates = (f"{row[name]:.2%}" for name in ("wer", "spoken_wer"))
    return [str(row["run"]), str(row["language"]), str(row["cases"]), *rates, _figure(row["similarity"])]


def write_report(out: Path, settings: Mapping[str, object], cases: list[Case], runs: Runs) -> None:
    paired = [(case, {run: scores[index] for run, scores in runs.items()}) for index, case in enumerate(cases)]
    paired.sort(key=lambda pair: min((-score.spoken_wer, score.similarity or 0) for score in pair[1].values()))
    summary = summarise(cases, runs)
    entries = [
        {"name": case.name, "text": case.text, "language": case.language}
        | {"runs": {run: asdict(score) for run, score in scores.items()}}
        for case, scores in paired
    ]
    page = Template((files(__package__) / "report.html").read_text("utf-8")).substitute(
        settings=escape("; ".join(f"{name}: {value}" for name, value in settings.items() if value)),
        summary=_row("th", HEADINGS) + "".join(_row("td", map(escape, cells(row))) for row in summary),
        cases=_row("th", ["Text", *runs]) + "".join(_case_row(case, scores.values()) for case, scores in paired),
    )
    results = json.dumps({"settings": settings, "summary": summary, "cases": entries}, ensure_ascii=False, indent=1)
    for name, text in {JSON_FILE: results, PAGE_FILE: page}.items():
        with atomic_write(out / name) as file:
            file.write(text.encode(errors="replace"))


def _case_row(case: Case, scores: Collection[Score]) -> str:
    def said(text: str, small: str, audio: str | None) -> str:
        player = f'<audio controls preload="none" src="{escape(audio)}"></audio>' if audio else ""
        return f'<p lang="{escape(case.language)}">{escape(text)}</p><small>{escape(small)}</small>{player}'

    def figures(score: Score) -> str:
        similarity = [] if score.similarity is None else [f"similarity {_figure(score.similarity)}"]
        return "; ".join([f"WER {score.spoken_wer:.0%}", *similarity, *score.remarks])

    reference = next((score.reference for score in scores if score.reference), None)
    takes = [said(score.heard or "(nothing)", figures(score), score.audio) for score in scores]
    return _row("td", [said(case.text, case.name + ", and its reference" * bool(reference), reference), *takes])


def _row(tag: str, contents: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{content}</{tag}>' for content in contents)}</tr>\n"


def _figure(similarity: object) -> str:
    return "none" if similarity is None else f"{similarity:.3f}"
