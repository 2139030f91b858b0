from itertools import combinations

import pytest

from comnivore.causal.drawing import lay_out


@pytest.mark.parametrize("label", [None, "x0"])
@pytest.mark.parametrize("count", range(2, 15))
def test_boxes_stay_apart_and_inside_the_picture(discovery_of, count, label):
    names = [f"x{k}" for k in range(count)]
    drawing = lay_out(discovery_of(names, combinations(range(count), 2), label))
    (width, height), (box_width, box_height) = drawing.size, drawing.node_size
    for a, b in combinations(drawing.nodes, 2):
        assert abs(a.x - b.x) > box_width or abs(a.y - b.y) > box_height
    for node in drawing.nodes:
        assert box_width / 2 <= node.x <= width - box_width / 2
        assert box_height / 2 <= node.y <= height - box_height / 2
    assert len(drawing.nodes) + drawing.left_out == count
    assert len(drawing.edges) == len(list(combinations(drawing.nodes, 2)))


def test_the_labels_neighbours_are_drawn_before_busier_variables(discovery_of):
    names = [f"x{k}" for k in range(40)]
    drawing = lay_out(discovery_of(names, [*combinations(range(30), 2), (38, 39)], "x39"))
    assert ("x38", "x39", True) in [(e.source, e.target, e.directed) for e in drawing.edges]
