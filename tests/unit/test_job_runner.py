"""The runner that every job shares, on a scripted model."""

from dataclasses import dataclass, field

from alento.errors import InputError
from alento.jobs.runner import run_items, run_items_in_order
from tests.unit.scripted import ScriptedFamily


@dataclass
class Item:
    family: ScriptedFamily
    text: str | None
    started: bool = False
    chunks: list = field(default_factory=list)

    def start(self):
        self.started = True
        return None if self.text is None else self.family.request(self.text)

    def write(self, chunk):
        self.chunks.append(chunk)


def test_items_share_a_batch_and_each_is_yielded_as_it_ends():
    family = ScriptedFamily()
    ended = [item.text for item, _ in run_items(Item(family, text) for text in ("slowest", "go", "soon"))]
    assert ended == ["go", "soon", "slowest"]
    assert family.calls[:2] == [("prefill", "slowest", "go", "soon"), ("step", "slowest", "go", "soon")]


def test_an_item_that_fails_or_has_nothing_to_say_leaves_the_others():
    family = ScriptedFamily()
    results = run_items_in_order([Item(family, text) for text in ("one", " ", None, "two", "")], window=2)
    summary = [(bool(item.chunks), isinstance(error, InputError)) for item, error in results]
    assert summary == [(True, False), (False, True), (False, False), (True, False), (False, True)]


def test_ordered_work_runs_no_further_ahead_than_its_window():
    family = ScriptedFamily(batch_size=2)
    items = [Item(family, text) for text in ("averyverylongword", "ab", "cd", "ef", "gh")]
    results = run_items_in_order(items, window=3)
    assert next(results) == (items[0], None)
    assert [item.started for item in items] == [True, True, True, False, False]
    assert [item for item, _ in results] == items[1:]
