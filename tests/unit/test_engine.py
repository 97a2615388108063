"""What the engines share: int8, the precision check, the store and the count of cores."""

import os

import numpy as np
import pytest

from alento import AlentoError, AlentoWarning
from alento.engines import Runtime
from alento.engines.cores import usable_cores
from alento.engines.engine import checked_precision
from alento.engines.quantise import quantise
from alento.engines.store import Store


def restored(codes, scales):
    return (codes * scales.astype(np.float32)[..., None]).reshape(len(codes), -1)


def test_an_outlier_spoils_only_its_own_block():
    weight = np.random.default_rng(0).standard_normal((4, 100), np.float32)
    weight[0, 0], weight[1] = 1000, 0
    error = np.abs(restored(*quantise(weight))[:, :100] - weight)
    assert error[:, 32:].max() < 0.02 < error[0, :32].max()


def test_quantising_twice_changes_nothing():
    once = restored(*quantise(np.random.default_rng(0).standard_normal((50, 128), np.float32)))
    assert np.array_equal(restored(*quantise(once)), once)


@pytest.mark.parametrize(("error", "verdict"), [(0.01, "int8"), (0.1, "f32"), (np.nan, "f32")])
def test_a_stage_that_int8_spoils_stays_in_f32(tmp_path, recwarn, error, verdict):
    engine, runs = Runtime().open_engine("check").using(Store(tmp_path)), []

    def probe(_, precision):
        runs.append(precision)
        return np.ones(9, np.float32) + (error if precision == "int8" else 0)

    assert [checked_precision(engine, "the head", "int8", probe) for _ in range(2)] == [verdict] * 2
    assert runs == ["f32", "int8"]
    assert any(warning.category is AlentoWarning for warning in recwarn) == (verdict == "f32")


def test_an_entry_is_built_once_and_again_if_damaged(tmp_path):
    store, builds = Store(tmp_path), []

    def build(folder):
        builds.append((folder / "data").write_text("whole"))

    path = store.entry("thing", build) / "data"
    store.entry("thing", build)
    assert len(builds) == 1
    path.write_text("wh")
    assert (store.entry("thing", build) / "data").read_text() == "whole"


def test_an_interrupted_build_leaves_nothing(tmp_path):
    def build(folder):
        (folder / "data").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Store(tmp_path).entry("thing", build)
    assert not list(tmp_path.iterdir())


def test_losing_a_race_to_build_is_harmless(tmp_path):
    def slow(folder):
        Store(tmp_path).entry("thing", lambda other: (other / "data").write_text("winner"))
        (folder / "data").write_text("loser")

    assert (Store(tmp_path).entry("thing", slow) / "data").read_text() == "winner"


def test_a_cache_that_cannot_be_written_names_the_way_round(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AlentoError, match="ALENTO_CACHE"):
        Store(tmp_path / "file" / "cache").entry("thing", print)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == expected
