"""Reading a training recipe, which needs no PyTorch."""

import pytest

from alento.errors import InputError
from alento.training.recipes.reading import BUILT_IN, read_recipe, recipe_text

MINI = recipe_text("mini")


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "recipe.toml").write_bytes(text.encode(encoding))
    return read_recipe(str(tmp_path / "recipe.toml"))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_printed_recipe_is_the_built_in_one(cli, tmp_path, name):
    status, printed, _ = cli("train", name, "--print")
    assert status == 0 and read(tmp_path, printed) == read_recipe(name)


def test_the_full_recipe_has_the_published_schedule():
    full = read_recipe("full")
    for schedule in (full.pretraining.language_model, full.pretraining.acoustic_head):
        assert (schedule.steps, schedule.batch) == (400_000, 72)
    assert (full.pretraining.guidance, full.pretraining.solver_steps, full.reflow.solver_steps) == (3, 32, 2)
    assert (full.text_tokenizer.pieces, full.preference.rounds, full.distillation.sizes) == (8192, 3, {})


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_recipe_as_editors_save_it(tmp_path, encoding, line_end):
    assert read(tmp_path, MINI.replace("\n", line_end), encoding) == read_recipe("mini")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("crop_frames", "crop_frame", "vocoder.crop_frame: there is no such key; did you mean crop_frames?"),
        ("identity = { steps", "identity = { Steps", "speaker_encoder.identity.Steps: there is no such key; did you"),
        ("held_out =", "zzz =", "data.synthetic[1].zzz: there is no such key; use name, language, held_out"),
        ("takes = ", "takes = -", "ranking.takes: it should be greater than or equal to 2, not -"),
        ("checkpoint_every = 250", 'checkpoint_every = "often"', "checkpoint_every: it should be a valid integer"),
        ("token_noise = 0.15", "token_noise = nan", "pretraining.token_noise: it should be"),
        ('whisper = "openai/whisper-tiny"', "", "speech_tokenizer.whisper: it is missing"),
        ("ar_heads = 4", "ar_heads = 5", "pretraining.sizes: ar_model_dim must be a multiple of twice ar_heads"),
        ("ar_heads = 4", "ar_heads = true", "pretraining.sizes: ar_heads must be a whole number above 0"),
        ("stem_channels", "n_mels", "speaker_encoder.sizes: there is no key n_mels; the keys are"),
        ("stage_channels = [32]", "stage_channels = 32", "stage_channels must be a list of whole numbers"),
        ("colour = [", "color = [", "needs a list called slots.colour"),
        ("checkpoint_every = 250", "fine_tune = true", "base: fine_tune needs a checkpoint"),
        ("checkpoint_every = 250", 'fine_tune = true\nbase = "sopro"', "speech_tokenizer: the base checkpoint only"),
        ("held_out = 96", "held_out = 0", "data: nothing is held out"),
        ("[ranking]", "[ranking", "is not valid TOML"),
    ],
)
def test_a_bad_recipe_names_its_key(tmp_path, old, new, message):
    assert old in MINI
    with pytest.raises(InputError) as refusal:
        read(tmp_path, MINI.replace(old, new, 1))
    assert message in str(refusal.value)


def test_a_recipe_that_is_not_there_lists_the_built_in_ones(cli, tmp_path):
    status, _, errors = cli("train", "minni", "--out", str(tmp_path / "run"))
    assert status == 1 and "mini, full, new-language" in str(errors) and not (tmp_path / "run").exists()
