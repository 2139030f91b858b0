from collections import defaultdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_graphs import adjacency_from_marks
from comnivore.voters.graph import (
    PartialGraph,
    as_matrix,
    as_sets,
    equivalence_class,
    marks_from_adjacency,
)
from comnivore.voters.vote import Mark


def test_a_class_directs_just_the_edges_on_which_all_its_dags_agree(all_dags):
    classes = defaultdict(list)
    for dag in all_dags(4):
        apart = (dag + dag.T + np.eye(4)) == 0
        colliders = dag[:, None] * dag[None] * apart[:, :, None]
        classes[apart.tobytes(), colliders.tobytes()].append(dag)

    assert len(classes) == 185
    for dags in classes.values():
        for dag in dags:
            assert (adjacency_from_marks(equivalence_class(dag)) == np.any(dags, axis=0)).all()


def test_marks_stand_at_the_end_of_the_second_node():
    marks = marks_from_adjacency([[0, 1, 0], [0, 0, 1], [0, 1, 1]])

    assert (marks[0, 1], marks[1, 0]) == (Mark.ARROW, Mark.TAIL)
    assert marks[1, 2] == marks[2, 1] == Mark.TAIL
    assert marks[0, 2] == marks[2, 2] == Mark.NONE


def test_the_rules_close_no_cycle_where_no_dag_fits():
    ring = np.roll(np.eye(5, dtype=bool), 1, axis=1)
    graph = PartialGraph(ring | ring.T)
    graph.direct(0, 1)
    graph.apply_meek_rules()

    assert not np.linalg.matrix_power(as_matrix(graph.children), 5).any()


@given(st.integers(1, 130))
def test_sets_hold_any_number_of_nodes(size):
    matrix = np.random.default_rng(size).random((size, size)) < 0.5

    assert (as_matrix(as_sets(matrix)) == matrix).all()
