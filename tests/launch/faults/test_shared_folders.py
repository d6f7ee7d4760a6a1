"""Two hosts on loopback, whose folders for data and compiled programs may or may not be one."""

import sys

import pytest

from launch import UserError
from launch.data.datasets import Dataset

HOST = "tests.launch.faults.sharing"


@pytest.fixture(scope="module")
def seen(tmp_path_factory, two_hosts):
    """What each host of `sharing.py` reports."""
    ends = two_hosts(HOST, tmp_path_factory.mktemp("folders"), devices=2)
    assert [end.status for end in ends] == [0, 0], ends
    return ends[0].json


@pytest.mark.parametrize(
    ("folder", "prepared"), [("shared", [True, False]), ("apart", [True, True])]
)
def test_every_host_sees_the_splits_that_one_has_prepared(seen, folder, prepared):
    pytest.importorskip("array_record")
    assert [host[folder]["rows"] for host in seen] == [{"train": [0, 1, 2]}] * 2
    assert [host[folder]["prepared"] for host in seen] == prepared


@pytest.mark.parametrize(("folder", "is_used"), [("shared", True), ("apart", False)])
def test_the_compilation_cache_is_used_only_if_it_is_shared(seen, folder, is_used):
    assert [host[folder]["cached"] for host in seen] == [is_used] * 2


def test_spare_devices_that_have_drifted_agree_again_after_a_step(seen):
    assert [host["weights"] for host in seen] == [[11.0, 11.0]] * 2


def test_without_array_record_there_is_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "array_record", None)
    dataset = Dataset(None, None, "text", "corpus", "Fetch it yourself")
    with pytest.raises(UserError, match=r"--data=paper needs .*array_record.* Fetch it yourself"):
        dataset.read_published()
    with pytest.raises(UserError, match=r"tfds:mine needs .*array_record"):
        dataset.read_prepared("mine")
