import operator
import os
from itertools import count, islice

import pytest

from inkdigit.parallel.lanes import with_spares
from inkdigit.parallel.workers import Workers, ordered_map


@pytest.fixture
def workers():
    with with_spares(Workers(2), "operator", 100) as started:
        assert started.spares[0].pipe.poll(60)
        yield started


def test_work_is_shared_with_a_process_once_it_has_started(workers):
    assert set(ordered_map(operator.call, [os.getpid] * 50, workers)) == {os.getpid(), workers.spares[0].process.pid}


def test_a_process_that_dies_loses_and_repeats_nothing(workers):
    outcomes = ordered_map(operator.neg, range(200), workers)
    first = list(islice(outcomes, 20))
    workers.spares[0].process.kill()
    assert first + list(outcomes) == [-number for number in range(200)]


def test_a_jobs_error_reaches_the_caller(workers):
    with pytest.raises(ValueError, match="seven"):
        list(ordered_map(int, ["1", "2", "3", "seven"], workers))


@pytest.mark.parametrize("jobs", [1, 3])
def test_only_a_few_items_are_taken_ahead(jobs):
    endless = count()
    assert list(islice(ordered_map(operator.neg, endless, Workers(jobs)), 5)) == [0, -1, -2, -3, -4]
    assert next(endless) < 20
