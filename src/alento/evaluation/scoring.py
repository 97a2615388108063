"""Has each case said and judged. Both are kept, so a run that is stopped goes on where it was."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from alento.audio.audio import Audio
from alento.audio.decode import decode_mono
from alento.audio.resample import resample
from alento.casting import find_stored
from alento.errors import InputError
from alento.evaluation.judges import RATE, Judges
from alento.evaluation.lists import Case
from alento.evaluation.words import word_error_rate
from alento.files import atomic_write
from alento.jobs.company import Company
from alento.jobs.pieces import Piece, digest
from alento.jobs.runner import Progress, Runner
from alento.model import spoken_form
from alento.voices.contents import Recording

_MAX_REFERENCE_SECONDS = 30


@dataclass(frozen=True)
class Score:
    heard: str = ""
    wer: float = 1.0  # as the benchmarks count it
    spoken_wer: float = 1.0  # with both sides in their spoken form, since a recogniser writes digits
    similarity: float | None = None
    audio: str | None = None  # these two are paths within the output folder
    reference: str | None = None
    remarks: list[str] = field(default_factory=list)


def recording_of(voice: Path | str | None) -> Recording | None:
    found = find_stored(voice) if voice else None
    return found.contents.source if found and isinstance(found.contents.source, Recording) else None


@dataclass(frozen=True)
class Examiner:
    judges: Judges
    voice: str | None  # None: each case's own prompt
    options: Mapping[str, object]
    out: Path
    progress: Progress

    def examine(self, cases: list[Case], company: Company, runner: Runner) -> list[Score]:
        plan = [self._piece(case, company) for case in cases]
        if isinstance(plan[0], InputError) and not any(isinstance(one, Piece) for one in plan):
            raise plan[0]  # then the mistake is the request's
        made = {piece.key: result for piece, result in runner.run(one for one in plan if isinstance(one, Piece))}
        scores: list[Score] = []
        for case, piece in zip(cases, plan, strict=True):
            self.progress(len(scores), len(cases), None)
            if isinstance(piece, InputError):
                scores.append(Score(remarks=[str(piece)]))
            elif isinstance(facts := made[piece.key], InputError):
                scores.append(Score(remarks=[str(facts)]))
            else:
                audio = Audio(np.concatenate(list(runner.shelf.samples(piece.key))), facts.rate)
                scores.append(replace(self._score(case, piece.key, audio), remarks=facts.warnings))
        return scores

    def _piece(self, case: Case, company: Company) -> Piece | InputError:
        """A prompt that cannot be cloned counts against the model."""
        voice = self.voice or (str(case.prompt) if case.prompt else None)
        try:
            return Piece.seeded(
                case.text, *company.prepare(voice, {**self.options, "language": case.language}, case.text)
            )
        except InputError as error:
            return error

    def _score(self, case: Case, key: str, audio: Audio) -> Score:
        reference = recording_of(case.prompt or self.voice)
        kept = self.out / ".scores" / digest(key, reference and reference.sha256, self.judges.identity)
        if kept.exists():
            score = Score(**json.loads(kept.read_bytes()))
            if all((self.out / path).exists() for path in (score.audio, score.reference) if path):
                return score
        samples = resample(audio.samples.reshape(len(audio.samples), -1).mean(axis=1), audio.sample_rate, RATE)
        heard = self.judges.hear(samples, case.language)
        spoken = (spoken_form(text, case.language) if text else "" for text in (case.text, heard))
        score = Score(heard, word_error_rate(case.text, heard), word_error_rate(*spoken), audio=self._keep(audio, key))
        if reference:
            original = decode_mono(reference.data, reference.name, _MAX_REFERENCE_SECONDS)
            score = replace(score, reference=self._keep(Audio(*original), reference.sha256[:32]))
            if self.judges.speaker_model:
                cosine = self.judges.voiceprint(samples) @ self.judges.voiceprint(resample(*original, RATE))
                score = replace(score, similarity=float(cosine))
        kept.parent.mkdir(exist_ok=True)
        with atomic_write(kept) as file:
            file.write(json.dumps(asdict(score)).encode())
        return score

    def _keep(self, audio: Audio, name: str) -> str:
        if not (path := self.out / "audio" / f"{name}.wav").exists():
            path.parent.mkdir(exist_ok=True)
            audio.save(path)
        return f"audio/{path.name}"
