"""Checkpoints of a run in progress: one safetensors file for each network that the run trains."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from inkdigit.errors import InkdigitError
from inkdigit.models.card import Point
from inkdigit.saving import replace_file

CHECKPOINT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    """Its name is a digest of all that decides the run, so a changed recipe, seed or image never resumes it."""

    folder: Path
    key: str

    def within(self, *parts: str | memoryview) -> "Checkpoint":
        digest = hashlib.sha256(self.key.encode())
        for part in parts:
            digest.update(part.encode() if isinstance(part, str) else part)
        return Checkpoint(self.folder, digest.hexdigest()[:24])

    @property
    def path(self) -> Path:
        return self.folder / f"{self.key}.safetensors"

    def save(self, state: list[Tensor], step: int, history: list[Point]) -> None:
        tensors = {str(index): tensor.detach().cpu().contiguous() for index, tensor in enumerate(state)}
        notes = {"version": CHECKPOINT_VERSION, "step": step, "history": [asdict(point) for point in history]}
        replace_file(self.path, safetensors.torch.save(tensors, {"inkdigit": json.dumps(notes)}))

    @torch.no_grad()
    def restore(self, state: list[Tensor]) -> tuple[int, list[Point]]:
        """Fill `state`, and give the step to go on from with the curves so far. No file means step 0."""
        if not self.path.exists():
            return 0, []
        try:
            with safetensors.safe_open(self.path, "pt") as stored:
                notes = json.loads(stored.metadata()["inkdigit"])
                if notes["version"] > CHECKPOINT_VERSION:
                    raise InkdigitError(f"{self.path}: a checkpoint of a newer inkdigit; upgrade, or delete it")
                for index, tensor in enumerate(state):
                    tensor.copy_(stored.get_tensor(str(index)))
                return notes["step"], [Point(**point) for point in notes["history"]]
        except (safetensors.SafetensorError, KeyError, TypeError, RuntimeError, json.JSONDecodeError):
            raise InkdigitError(f"{self.path}: the checkpoint is damaged; delete it to start again") from None

    def clear(self) -> None:
        """Remove the folder's checkpoints, and the folder if nothing else is in it."""
        for path in self.folder.glob(f"{'[0-9a-f]' * 24}.safetensors"):
            path.unlink()
        if self.folder.is_dir() and not any(self.folder.iterdir()):
            self.folder.rmdir()
