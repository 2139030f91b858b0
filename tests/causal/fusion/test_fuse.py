import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_graphs import adjacency_from_marks, random_dag
from benchmarks.simulated_votes import flip_entries, near_copies, symmetric_voters
from comnivore.causal.fusion.acyclic import is_acyclic
from comnivore.causal.fusion.fuse import fuse
from comnivore.causal.fusion.knowledge import Knowledge, check_knowledge
from comnivore.errors import InputError
from comnivore.voters.graph import equivalence_class, marks_from_adjacency
from comnivore.voters.vote import Vote

both = pytest.mark.parametrize("fusion", ["g", "v"])
fusions = st.sampled_from(["g", "v", "majority", "reciprocal"])
seeds = st.integers(0, 10_000)
CHAIN = np.eye(3, k=1, dtype=int)


def votes_of(graphs, environment=None):
    return [Vote(str(i), marks_from_adjacency(g), environment) for i, g in enumerate(graphs)]


def names(size):
    return [str(i) for i in range(size)]


def fused(graphs, fusion="v", **options):
    return fuse(votes_of(graphs), names(len(graphs[0])), fusion, **options)


def draw(seed, size=15):
    rng = np.random.default_rng(seed)
    truth = random_dag(size, 3, rng)
    return truth, symmetric_voters(truth, rng), rng


@given(st.integers(1, 7), st.integers(1, 9), st.sampled_from([0, 2, 9]), fusions, seeds)
def test_a_unanimous_vote_is_returned_as_it_is(count, size, degree, fusion, seed):
    dag = random_dag(size, degree, np.random.default_rng(seed))
    graph = adjacency_from_marks(equivalence_class(dag))
    result = fused([graph] * count, fusion)
    assert np.array_equal(result.adjacency, graph)
    assert np.array_equal(result.edge_probability > 0.5, graph)


@given(st.integers(2, 7), st.integers(2, 9), fusions, seeds)
def test_any_votes_give_probabilities_and_no_directed_cycle(count, size, fusion, seed):
    rng = np.random.default_rng(seed)
    graphs = rng.random((count, size, size)) < rng.random((count, 1, 1))
    result = fused(graphs, fusion)
    assert is_acyclic(result.adjacency > result.adjacency.T)
    assert not (result.adjacency & ~(graphs | graphs.transpose(0, 2, 1)).any(axis=0)).any()
    assert (result.edge_probability >= 0).all()
    assert (result.edge_probability <= result.link_probability + 1e-9).all()
    assert np.isfinite([(v.sensitivity, v.specificity, v.direction) for v in result.voters]).all()
    assert sum(voter.weight for voter in result.voters) == pytest.approx(1)


@given(fusions, seeds)
def test_the_order_of_voters_and_variables_does_not_matter(fusion, seed):
    _, graphs, rng = draw(seed, size=8)
    order = np.ix_(*[rng.permutation(8)] * 2)
    shuffled = fused([graph[order] for graph in graphs[::-1]], fusion)
    assert np.allclose(shuffled.edge_probability, fused(graphs, fusion).edge_probability[order])


@both
@pytest.mark.parametrize("copies", [0, 5])
def test_a_fifth_fewer_errors_than_a_majority_of_the_distinct_voters(fusion, copies):
    ours = majority = 0
    for seed in range(10):
        truth, graphs, rng = draw(seed)
        result = fused(graphs + near_copies(graphs[-1], copies, 0.02, rng), fusion)
        ours += (result.adjacency != truth).sum()
        majority += ((np.mean(graphs, axis=0) > 0.5) != truth).sum()
    assert ours < 0.8 * majority


@both
def test_near_copies_are_named_and_share_one_weight(fusion):
    _, graphs, rng = draw(0, size=20)
    voters = fused(graphs + near_copies(graphs[-1], 5, 0.02, rng), fusion).voters
    assert voters[4].near_copies == ("5", "6", "7", "8", "9")
    assert not any(voter.near_copies for voter in voters[:4])
    assert voters[0].weight > voters[2].weight > sum(voter.weight for voter in voters[4:])


@both
def test_voters_that_agree_by_being_right_are_not_outvoted(fusion):
    truth, graphs, _ = draw(1)
    for poor in [graphs[-1]], graphs[-2:], [graphs[-1]] * 2:
        assert np.array_equal(fused([truth] * 3 + poor, fusion).adjacency, truth)


@both
def test_misses_and_false_alarms_are_estimated_apart(fusion):
    truth, graphs, rng = draw(2, size=40)
    timid, empty = flip_entries(truth, 0.6, 0.0, rng), 0 * truth
    *_, timid_one, empty_one = fused([*graphs[:3], timid, empty], fusion).voters
    assert timid_one.sensitivity == pytest.approx(timid.sum() / truth.sum(), abs=0.1)
    assert timid_one.specificity > 0.98
    assert empty_one.sensitivity < 0.05


@both
def test_reliabilities_approach_the_true_rates_with_more_environments(fusion):
    truth, _, rng = draw(3, size=10)
    rates = np.array([0.05, 0.1, 0.15, 0.2, 0.3])
    votes = [v for k in range(64) for v in votes_of(symmetric_voters(truth, rng, rates), str(k))]
    result = fuse(votes, names(len(truth)), fusion)
    assert [v.specificity for v in result.voters] == pytest.approx((1 - rates) ** 2, abs=0.03)
    assert np.array_equal(result.adjacency, truth)


@both
def test_silence_is_not_a_vote_against(fusion):
    silent = Vote("silent", np.zeros((3, 3), np.int8), covers=np.zeros((3, 3), bool))
    votes = [*votes_of([CHAIN]), silent, Vote("absent", abstention="too wide")]
    assert np.array_equal(fuse(votes, names(3), fusion).adjacency, CHAIN)


@both
def test_two_voters_with_opposite_arrows_leave_the_direction_open(fusion):
    assert np.array_equal(fused([CHAIN, CHAIN.T], fusion).adjacency, CHAIN + CHAIN.T)


def test_one_voter_can_settle_directions_but_not_edges():
    dissenter = CHAIN.T + np.eye(3, k=-2, dtype=int)
    assert np.array_equal(fused([dissenter, CHAIN, CHAIN]).adjacency, CHAIN)
    assert np.array_equal(fused([dissenter, CHAIN, CHAIN], directions_from="0").adjacency, CHAIN.T)


@given(st.integers(1, 5), fusions, seeds)
def test_knowledge_always_holds(count, fusion, seed):
    _, graphs, rng = draw(seed, size=7)
    required = random_dag(7, 2, rng) == 1
    forbidden = (rng.random((7, 7)) < 0.3) & ~required
    known = Knowledge(
        required=np.argwhere(required).tolist(), forbidden=np.argwhere(forbidden).tolist()
    )
    adjacency = fused(graphs[:count], fusion, knowledge=known).adjacency
    arrows = adjacency > adjacency.T
    assert arrows[required].all()
    assert not adjacency[forbidden].any()
    assert is_acyclic(arrows)


@pytest.mark.parametrize("count", [1, 3])
def test_forbidding_one_direction_of_an_open_edge_leaves_the_other(count):
    known = Knowledge(forbidden=[(1, 0)])
    assert fused([np.ones((2, 2))] * count, knowledge=known).adjacency.tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        (Knowledge(required=[("a", "b"), ("b", "a")]), "cycle"),
        (Knowledge(required=[("a", "b")], forbidden=[("a", "b")]), "required and forbidden"),
        (Knowledge(required=("a", "b")), "pair"),
        (Knowledge(trusted=["z"]), "'z'"),
        (Knowledge(trusted="a", distrusted=["a"]), "both"),
    ],
)
def test_faulty_knowledge_is_refused(knowledge, message):
    with pytest.raises(InputError, match=message):
        check_knowledge(knowledge, ["a", "b"])
