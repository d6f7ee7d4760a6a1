import numpy as np

from launch.pretrained import cache


def test_a_table_gathers_rows_from_arrays_and_files_as_one_array_does(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_OPEN_FILES", 1)
    rng, kept = np.random.default_rng(0), cache.FeatureCache("a network")
    whole = rng.random((12, 3)).astype(np.float16)
    table = cache.FeatureTable([whole[:1], kept.save("a", whole[1:5]), kept.save("b", whole[5:])])
    rows = rng.integers(12, size=(4, 2, 9))
    np.testing.assert_array_equal(table[rows], whole[rows])


def test_features_are_found_only_by_the_network_that_made_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.FeatureCache("one").save("key", np.arange(3))
    assert cache.FeatureCache("one").load("key").tolist() == [0, 1, 2]
    assert cache.FeatureCache("other").load("key") is None
