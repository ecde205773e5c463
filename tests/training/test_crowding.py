import pytest
import torch

from inkdigit.training import crowding
from inkdigit.training.hardware import on_threads


@pytest.mark.parametrize(
    ("spare_cores", "threads"),
    [([4, 4, 4], [4, 4, 4]), ([4, 1, 4], [4, 4, 4]), ([2.9, 2.9, 0.2, 0.2, 3.6], [4, 3, 3, 1, 4])],
)
def test_threads_are_given_up_for_a_lasting_load_and_taken_back(monkeypatch, spare_cores, threads):
    clock = {"now": 0, "spare": 0}
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(crowding.time, "monotonic", lambda: clock["now"])
    monkeypatch.setattr(crowding.Crowding, "_spare_seconds", lambda _: clock["spare"])
    with on_threads(4):
        watch, seen = crowding.Crowding(), []
        for spare in spare_cores:
            clock.update(now=clock["now"] + 1, spare=clock["spare"] + spare)
            watch.adjust()
            seen.append(torch.get_num_threads())
        watch.close()
        assert (seen, torch.get_num_threads()) == (threads, 4)
