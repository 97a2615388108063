"""Sopro checkpoints whose languages are not the published four."""

import shutil
from functools import cache

import pytest

import alento
from alento.engines import Runtime
from alento.errors import AlentoWarning, InputError
from alento.families.sopro.text import Tokenizer
from alento.jobs.planner import JobPlanner
from alento.server.models import Models
from alento.server.settings import ModelEntry, Settings
from alento.text.passages import spoken_words
from alento.text.sentences import split_sentences
from tests.standins.sopro import tokenizer_model

SPANISH = "Dijo que la casa de **Ana** está a 5 km, y que no es para nosotros."

pytestmark = pytest.mark.filterwarnings("ignore:the speech for")


@pytest.fixture(scope="module")
def checkpoint(tiny_sopro, tmp_path_factory):
    @cache
    def with_tags(*languages):
        folder = shutil.copytree(tiny_sopro, tmp_path_factory.mktemp("languages") / "sopro")
        (folder / "tokenizer.model").write_bytes(tokenizer_model(languages))
        return folder

    return with_tags


@pytest.fixture
def encoded(monkeypatch):
    """Each segment and language that a tokenizer is given."""
    calls, encode = [], Tokenizer.encode
    monkeypatch.setattr(Tokenizer, "encode", lambda self, *given: calls.append(given) or encode(self, *given))
    return calls


@pytest.mark.parametrize(
    ("tags", "languages"),
    [(("fil", "de", "cy", "en", "other"), ("en", "de", "fil", "cy")), ((), ("en", "pt", "fr", "de"))],
)
def test_the_languages_are_the_tokenizers_tags(tags, languages):
    assert Tokenizer(tokenizer_model(tags)).languages == languages


def test_an_added_language_is_spoken_when_named_and_warned_of_when_not(checkpoint, clip, encoded):
    model = alento.load(checkpoint("pt", "es"))
    voice = model.voice(clip)
    model.speak(SPANISH, voice, language="es-MX", max_seconds=0.2, retries=0)
    assert encoded[-1] == (SPANISH.replace("*", ""), "es") == (spoken_words(SPANISH, "es-MX"), "es")
    with pytest.warns(AlentoWarning, match="'es' cannot be detected"):
        model.speak(SPANISH, voice, max_seconds=0.2, retries=0)
    with pytest.raises(InputError, match=r"does not speak 'en'; it speaks pt, es$"):
        model.speak("Hello.", voice, language="en")


def test_a_checkpoints_only_language_need_not_be_named(checkpoint, clip, encoded):
    alento.load(checkpoint("cy")).speak("It is the 5 of us.", clip, max_seconds=0.2, retries=0)
    assert encoded[-1] == ("It is the 5 of us.", "cy")


def test_a_books_added_language_outranks_detection(checkpoint, clip):
    planner = JobPlanner(str(checkpoint("pt", "es")), Runtime(), (reports := []).append)
    assert planner.prepare_document(str(clip), {}, SPANISH, "es-ES")[1]["language"] == "es"
    assert not any("cannot be detected" in report for report in reports)
    assert planner.prepare_document(str(clip), {}, SPANISH)[1]["language"] == "pt"
    assert "'es' cannot be detected" in reports[-1]


def test_the_server_offers_a_loaded_checkpoints_languages(checkpoint):
    models = Models(Settings(models={"mine": ModelEntry("sopro", str(checkpoint("cy")))}, runtime=Runtime()))
    models.of_family("sopro").load()
    assert models.languages == ["en", "pt", "fr", "de", "vi", "cy"]


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("Dr. Lee paid $5.", "en-GB", "Doctor Lee paid five dollars."),
        ("# Pris\n\nTalodd Dr. Lee <en>£5</en> & 3% 🙂", "cy", "Pris.\nTalodd Dr. Lee £5 & 3%."),
        (" ", "cy", ""),
    ],
)
def test_spoken_words_spells_out_only_where_there_are_rules(text, language, words):
    assert spoken_words(text, language) == words


def test_sentences_end_at_other_scripts_marks():
    assert split_sentences("यह घर है। वह भी घर है।", 16) == ["यह घर है।", "वह भी घर है।"]
    assert spoken_words("यह घर है।\n\nवह भी।", "hi") == "यह घर है।\nवह भी।"
