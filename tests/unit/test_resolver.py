import shutil

import pytest

from alento.caching import LruCache
from alento.errors import InputError
from alento.voices.library import Library
from alento.voices.resolver import PresetName, recording_of, resolve_voice


def test_a_string_is_a_saved_voice_then_a_path_then_a_preset(clip, library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert resolve_voice("ana") == PresetName("ana")
    shutil.copy(clip, "ana")
    assert recording_of(resolve_voice("ana")).name == "ana"
    saved = Library().add("ana", resolve_voice(clip).contents)
    assert (resolve_voice("ana").library_path, recording_of(resolve_voice("ana")).name) == (saved, clip.name)


def test_an_untrusted_name_is_never_a_path_even_when_it_is_resolved_again(clip):
    assert resolve_voice(resolve_voice(str(clip), name_may_be_path=False)) == PresetName(str(clip))


def test_a_missing_path_is_not_taken_for_a_preset(tmp_path):
    with pytest.raises(InputError, match="no file"):
        resolve_voice(tmp_path / "adam")


def test_a_cached_voice_is_read_again_when_its_file_changes(clip, tmp_path):
    cache, path = LruCache(2), shutil.copy(clip, tmp_path / "me.wav")
    assert resolve_voice(path, cache=cache) is resolve_voice(path, cache=cache)
    path.write_bytes(b"other")
    assert recording_of(resolve_voice(path, cache=cache)).data == b"other"
