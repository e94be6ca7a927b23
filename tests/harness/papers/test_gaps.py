from hypothesis import given
from hypothesis import strategies as st

from verify.papers.gaps import worst_over

shares = st.floats(0, 1)


@given(st.dictionaries(st.floats(0.001, 1), st.tuples(shares, shares), min_size=1))
def test_the_runs_that_are_skipped_do_not_change_the_worst(lost):
    def regret(gap):
        return [gap * 10 * lost[gap][0], gap * 1000 * lost[gap][1]]

    assert worst_over(lost, (10, 1000), regret).tolist() == [
        max(regret(gap)[i] for gap in lost) for i in (0, 1)
    ]


def test_a_gap_that_cannot_be_the_worst_is_not_played():
    played = []
    assert worst_over([0.1, 0.3, 0.5], 100, lambda gap: played.append(gap) or 40 * gap) == 20
    assert played == [0.5, 0.3]
