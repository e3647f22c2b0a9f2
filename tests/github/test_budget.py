from datetime import timedelta

import pytest

from tests.fakes.github import SimulatedClock
from triage.github.client import Budget
from triage.github.errors import OutOfBudget


def test_writes_keep_to_sixty_a_minute_and_to_the_runs_share_of_the_hour():
    budget, moments = Budget(clock := SimulatedClock()), []
    with budget.bounded(spare=0.2):
        for _ in range(133):
            budget.make_room(3)
            for _ in range(3):
                budget.note_write()
                moments.append(clock.now())
        with pytest.raises(OutOfBudget, match="hourly writes"):
            budget.make_room(3)
    assert all(later - earlier >= timedelta(minutes=1) for earlier, later in zip(moments, moments[60:], strict=False))
    assert moments[0] == moments[8]  # one issue's writes never wait for each other
    budget.make_room(3)


def test_a_used_quota_counts_only_until_it_resets():
    budget = Budget(clock := SimulatedClock())
    reset = str(int(clock.now().timestamp()) + 60)
    budget.note_answer({"x-ratelimit-limit": "1000", "x-ratelimit-remaining": "200", "x-ratelimit-reset": reset})
    with budget.bounded(spare=0.2):
        with pytest.raises(OutOfBudget, match="hourly requests"):
            budget.check()
        clock.advance(seconds=60)
        budget.check()


def test_no_wait_runs_past_the_time_limit():
    budget = Budget(SimulatedClock())
    with budget.bounded(spare=0, duration=timedelta(seconds=10)), pytest.raises(OutOfBudget):
        budget.wait_out({"retry-after": "11"})
