"""Give up threads while other programs hold cores.

torch's threads meet after every operation, so one that has to share its core holds all the others up: two threads on
one and a half cores are several times slower than one thread alone.
"""

import os
import time

import psutil
import torch

WINDOW = 0.1  # seconds between looks; the system counts its time in hundredths
TAKEN = 0.55  # share of a core from which another program holds it


class Crowding:
    """Call `adjust` between steps. OMP_NUM_THREADS fixes the count, for a run that must repeat to the last bit."""

    def __init__(self) -> None:
        self.most, self._process = torch.get_num_threads(), psutil.Process()
        self._fixed = self.most == 1 or "OMP_NUM_THREADS" in os.environ
        self._looked, self._spare, self._wanted = time.monotonic(), self._spare_seconds(), self.most

    def adjust(self) -> None:
        if self._fixed or (elapsed := time.monotonic() - self._looked) < WINDOW:
            return
        spare = self._spare_seconds()
        wanted = min(max(int((spare - self._spare) / elapsed + TAKEN), 1), self.most)
        torch.set_num_threads(max(wanted, self._wanted))  # a load must last for two looks
        self._looked, self._spare, self._wanted = self._looked + elapsed, spare, wanted

    def close(self) -> None:
        torch.set_num_threads(self.most)

    def _spare_seconds(self) -> float:
        """The time of this process's cores that no other program has used."""
        times = psutil.cpu_times(percpu=True)
        ours = self._process.cpu_affinity() if hasattr(self._process, "cpu_affinity") else range(len(times))
        cores = [core for index, core in enumerate(times) if index in ours] or times
        others = sum(core.user + core.system + getattr(core, "nice", 0) for core in cores) - time.process_time()
        return float(len(cores) * time.monotonic() - others)
