import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_graphs import dense_table, simulate
from comnivore.errors import InputError
from comnivore.voters.fci import FCI
from comnivore.voters.ges import GES
from comnivore.voters.notears import Notears
from comnivore.voters.pc import PC
from comnivore.voters.registry import GRAPH_VOTERS, INVARIANCE_VOTERS
from comnivore.voters.vote import Abstention, Mark
from comnivore.voters.voting import collect_votes


@pytest.fixture
def frame():
    return simulate(3, 200).frame


def test_graph_voters_vote_in_each_environment_and_invariance_voters_once():
    frame = simulate(3, 1000).frame
    before = frame.copy()

    voters = GRAPH_VOTERS + INVARIANCE_VOTERS
    votes = collect_votes(frame, voters, environments=["north", "south"] * 500, label="x0")

    assert [(vote.voter, vote.environment) for vote in votes] == [
        *((voter, site) for voter in GRAPH_VOTERS for site in ("north", "south")),
        *((voter, None) for voter in INVARIANCE_VOTERS),
    ]
    assert frame.equals(before)


def test_a_column_is_uncovered_only_where_it_is_constant_or_absent():
    frame = simulate(3, 1500).frame
    frame.loc[:499, "x1"], frame.loc[500:999, "x1"] = 1.0, np.nan

    votes = collect_votes(frame, ["pc"], environments=np.arange(1500) // 500)

    assert [vote.covers[0].tolist() for vote in votes[:2]] == [[True, False, True]] * 2
    assert votes[2].covers is None


@pytest.mark.parametrize(
    ("voter", "size", "rows", "reason"),
    [
        ("exact", 21, 100, "at most 20 variables, and there are 21"),
        ("notears-mlp", 65, 100, "at most 64 columns"),
        ("ges", 30, 20, "singular"),
        ("pc", 4, 5, "needs 10 rows, and has 5"),
        ("icp", 4, 100, "two environments"),
        (FCI(max_tests=100), 12, 100, "more than 100 independence tests"),
        (GES(max_scores=100), 12, 100, "more than 100 local scores"),
        (Notears(max_steps=5), 12, 100, "more than 5 gradient steps"),
    ],
)
def test_a_voter_that_cannot_answer_says_why_and_the_run_goes_on(voter, size, rows, reason):
    silent, other = collect_votes(dense_table(size, rows), [voter, lambda _: np.eye(size)])

    assert silent.marks is None
    assert reason in silent.abstention
    assert other.marks is not None


def test_tests_of_independence_cope_with_more_columns_than_rows():
    votes = collect_votes(simulate(40, 25).frame, ["pc", "fci", "gs", "iamb", "inter-iamb"])

    assert all(0 < np.count_nonzero(vote.marks) < 80 for vote in votes)


@pytest.mark.parametrize("voter", [PC(max_tests=10**6), FCI(max_tests=4 * 10**6), GES()])
def test_a_label_with_dozens_of_causes_keeps_them_all(voter):
    causes = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 31)))
    causes[30] = causes.sum(axis=1)

    [vote] = collect_votes(causes, [voter])

    assert (vote.marks[:30, 30] == Mark.ARROW).all()


def test_a_function_is_a_voter_and_cannot_change_the_table(frame):
    def chain(rows):
        rows.iloc[:] = 0.0
        return [[0, 1, np.nan], [0, 0, 1], [0, 1, 0]]

    [vote] = collect_votes(frame, [chain])

    assert vote.voter == "chain"
    assert vote.marks[1].tolist() == [Mark.TAIL, Mark.NONE, Mark.TAIL]
    assert vote.marks[0].tolist() == [Mark.NONE, Mark.ARROW, Mark.NONE]
    assert not vote.covers[2, 0]
    assert frame.to_numpy().all()


def test_a_functions_frame_is_read_by_its_labels(frame):
    answer = pd.DataFrame(0, index=["x2", "x1", "x0"], columns=["x1", "x0", "x2"])
    answer.loc["x2", "x0"] = 1

    assert collect_votes(frame, [lambda _: answer])[0].marks[2, 0] == Mark.ARROW


def test_a_function_may_abstain(frame):
    def shy(rows):
        raise Abstention("too few rows for me")

    assert collect_votes(frame, [shy])[0].abstention == "too few rows for me"


def test_one_voter_at_two_settings_gets_two_names(frame):
    assert [v.voter for v in collect_votes(frame, ["pc", PC(alpha=0.2)])] == ["pc", "pc (2)"]


@pytest.mark.parametrize(
    ("voter", "message"),
    [("pcc", "'pcc' is not a voter"), (3, "3 is not a voter"), (len, "0 and 1, not int")],
)
def test_what_is_no_voter_is_named(frame, voter, message):
    with pytest.raises(InputError, match=message):
        collect_votes(frame, [voter])
