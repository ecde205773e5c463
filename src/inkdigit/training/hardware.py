"""Which device trains, and at what precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from inkdigit.errors import UsageError

# Once glibc has freed a block this large, it keeps smaller ones for reuse (see mallopt(3)), and no longer returns each
# step's activations to the system only to fault them in again.
HEAP_BYTES = 31 << 20
_training = threading.RLock()  # torch has one generator and one count of threads for the whole process


def choose_device(wish: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wish != "auto" and not present[wish]:
        raise UsageError(f"device={wish}: this machine, or this build of torch, has no {wish.upper()}")
    return torch.device(next(name for name in present if present[name]) if wish == "auto" else wish)


def has_bfloat16(device: torch.device) -> bool:
    """Only native support counts: emulated bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def seed_torch(seed: int, device: torch.device) -> None:
    """Cheap enough to call at every step, which `torch.manual_seed` is not."""
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.get_device_module(device).manual_seed(seed)


def threads_each(runs: int) -> int:
    """Sums round differently on other numbers of threads, so this must not depend on where the runs are sent."""
    return max(1, torch.get_num_threads() // runs)


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    with _training:
        before = torch.get_num_threads()
        torch.set_num_threads(count)
        try:
            yield
        finally:
            torch.set_num_threads(before)


@contextmanager
def training_mode(device: torch.device) -> Iterator[None]:
    """Repeatable, quick arithmetic, with the caller's random state put back afterwards."""
    accelerators = [] if device.type == "cpu" else [0]
    with (
        _training,
        torch.random.fork_rng(accelerators, device_type=device.type if accelerators else "cuda"),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
        torch.enable_grad(),
    ):
        torch.empty(HEAP_BYTES, dtype=torch.uint8)
        torch.set_flush_denormal(True)  # Adam's state for dead units decays into denormals, which are slow
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
