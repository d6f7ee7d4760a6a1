from xml.etree import ElementTree

from launch import configs
from launch.runtime import devices
from launch.tasks.listops import bench


def test_rows_have_their_powers_and_what_cannot_fit_is_not_tried(monkeypatch):
    def quadratic_time(config, work, inputs, length, repeats):
        assert (config.method, length) != ("soft_cyk", 4096)
        return length**2 / 1000, 10**6 * length

    monkeypatch.setattr(bench, "cost", quadratic_time)
    monkeypatch.setattr(devices, "memory_bytes", lambda: 10**9)
    rows = bench.measure_rivals(configs.load("listops/smoke"), [4096, 8, 16], repeats=1)
    lines = [line.split() for line in bench.format_rivals(rows).strip().split("\n")]
    assert lines[-2] == ["soft_cyk", "16", "0.256", "2.0", "16.0", "1.0"]
    assert lines[-1][:3] == ["soft_cyk", "4096", "refused:"]
    drawn = ElementTree.fromstring(bench.plot(rows)).findall(".//{*}polyline")
    assert [len(set(line.get("points").split())) for line in drawn] == [3, 3, 3, 2] * 2
