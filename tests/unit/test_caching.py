import pytest

from alento.caching import LruCache


def misses(cache, keys):
    computed = []
    for key in keys:
        assert cache.get(key, lambda key=key: computed.append(key) or key) == key
    return computed


def test_the_least_recently_used_go_when_the_budget_is_spent():
    assert misses(LruCache(5, len), ["aa", "bb", "aa", "cc", "aa", "bb"]) == ["aa", "bb", "cc", "bb"]


def test_a_value_over_the_whole_budget_is_still_kept_until_the_next():
    assert misses(LruCache(5, len), ["a" * 9, "a" * 9, "b", "a" * 9]) == ["a" * 9, "b", "a" * 9]


def test_a_failure_is_not_kept_and_evicts_nothing():
    misses(cache := LruCache(1), ["a"])
    with pytest.raises(ZeroDivisionError):
        cache.get("b", lambda: 1 / 0)
    assert misses(cache, ["a", "b"]) == ["b"]
