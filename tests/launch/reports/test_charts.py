from xml.etree import ElementTree

from launch.reports.charts import Chart, as_svg


def test_every_label_stays_text():
    title, axis, name = "</text><script>", "a & b\x00", '"/><image href="x"/>'
    line = [(0, 1.0), (1, 2.0)]
    nodes = list(ElementTree.fromstring(as_svg([Chart(title, axis, {name: line})])).iter())
    assert {title, "a & b\ufffd", f"— {name}"} <= {node.text for node in nodes}
    tags = {node.tag.rpartition("}")[2] for node in nodes}
    assert tags == {"svg", "rect", "g", "path", "polyline", "text"}


def test_a_line_fills_the_width_and_no_tick_lies_outside_it():
    svg = ElementTree.fromstring(as_svg([Chart("", "", {"a": [(-1, 0.0), (16, 3.0)]})]))
    assert svg.find(".//{*}polyline").get("points") == "0.0,200.0 0.0,200.0 300.0,0.0"
    ticks = svg.findall(".//{*}text[@text-anchor='middle']")
    assert [tick.text for tick in ticks] == ["0", "5", "10", "15"]
