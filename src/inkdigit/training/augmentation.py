"""Random distortions of a whole batch at once."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from inkdigit.recipes.sections import Augment

KNOTS = 4  # an elastic field is this many random displacements a side, smoothly interpolated
STRAY_HALF_WIDTH = 0.08  # where the frame runs from -1 to 1: the pen of a normalised digit


class Augmenter:
    """Every geometric distortion is a weighted sum of a few fixed fields, so one product and one sampling do all."""

    def __init__(self, settings: Augment, shape: tuple[int, ...], device: torch.device) -> None:
        self.settings = settings if len(shape) == 3 else Augment()
        self.height, self.width = shape[:2] if len(shape) == 3 else (1, 1)
        y, x = ((torch.arange(side) * 2 + 1) / side - 1 for side in (self.height, self.width))
        fields = torch.stack([x.repeat(len(y)), y.repeat_interleave(len(x)), torch.ones(len(x) * len(y))])
        if settings.elastic:
            knots = torch.eye(KNOTS**2).view(-1, 1, KNOTS, KNOTS)
            smooth = functional.interpolate(knots, (self.height, self.width), mode="bicubic", align_corners=True)
            fields = torch.cat([fields, smooth.flatten(1)])
        self.fields = fields.to(device)  # (fields, pixels)

    def __call__(self, floats: Tensor) -> Tensor:
        settings = self.settings
        if settings.bends or settings.crop or settings.flip:
            grid = self._weights(len(floats)).to(floats.device).flatten(0, 1) @ self.fields
            grid = grid.view(-1, 2, self.height, self.width).permute(0, 2, 3, 1)
            sampling = "bilinear" if settings.bends else "nearest"  # a mere shift or mirror stays sharp
            floats = functional.grid_sample(floats, grid, sampling, "border", align_corners=False)
        if settings.strays:
            floats = torch.maximum(floats, self._strays(len(floats)))
        if settings.thickness:
            soft, amount = _blur(floats), self._draw(floats, settings.thickness)
            floats = floats.addcmul(amount, torch.where(amount > 0, soft, 1 - soft)).clamp_(0, 1)
        if settings.light:
            contrast, brightness = self._draw(floats, settings.light), self._draw(floats, settings.light / 2)
            floats = torch.addcmul(brightness - contrast / 2, floats, 1 + contrast)
        if settings.cutout:
            centres = torch.rand(len(floats), 2, 1, device=floats.device) * 2 - 1
            inside = (self.fields[:2] - centres).abs().amax(1) < settings.cutout
            floats = torch.where(inside.view(-1, 1, self.height, self.width), floats[:, :, :1, :1], floats)
        return floats.contiguous(memory_format=torch.channels_last) if floats.ndim == 4 else floats

    def _weights(self, count: int) -> Tensor:
        """(n, x or y, fields): where each output pixel is read from. The frame runs from -1 to 1."""
        settings = self.settings
        turn, skew, wide, tall, across, down, side = torch.rand(7, count) * 2 - 1
        turn, skew = turn * math.radians(settings.rotate), skew * settings.skew
        wide, tall = 1 + wide * settings.affine, 1 + tall * settings.affine
        if settings.flip:
            wide = wide * side.sign()
        cos, sin, aspect = turn.cos(), turn.sin(), self.height / self.width
        x = [wide * cos, tall * (skew * cos - sin) * aspect, across * 2 * settings.crop]
        y = [wide * sin / aspect, tall * (skew * sin + cos), down * 2 * settings.crop]
        weights = torch.stack(x + y, 1).view(count, 2, 3)
        if settings.elastic:
            weights = torch.cat([weights, torch.randn(count, 2, KNOTS**2) * 2 * settings.elastic], 2)
        return weights

    def _strays(self, count: int) -> Tensor:
        """(n, 1, height, width): on some images a short bright stroke near the middle, at any angle."""
        chance, angle, length, x, y = torch.rand(5, count, 1, device=self.fields.device)
        cos, sin, x, y = (angle * math.pi).cos(), (angle * math.pi).sin(), x * 0.8 - 0.4, y * 1.2 - 0.6
        along = torch.cat([cos, sin, -x * cos - y * sin], 1) @ self.fields[:3]
        across = torch.cat([-sin, cos, x * sin - y * cos], 1) @ self.fields[:3]
        distance = torch.maximum(along.abs_().sub_(0.1 + 0.3 * length), across.abs_())
        ink = (STRAY_HALF_WIDTH - distance).mul_(self.height / 2).add_(0.5).clamp_(0, 1)
        return ink.mul_(chance < self.settings.strays).view(count, 1, self.height, self.width)

    @staticmethod
    def _draw(floats: Tensor, largest: float) -> Tensor:
        return torch.empty(len(floats), 1, 1, 1, device=floats.device).uniform_(-largest, largest)


def _blur(floats: Tensor) -> Tensor:
    """A 3x3 mean from shifted sums, which on a CPU is several times quicker than pooling one channel."""
    padded = functional.pad(floats, (1, 1, 1, 1))
    rows = (padded[..., :-2] + padded[..., 2:]).add_(padded[..., 1:-1])
    return (rows[:, :, :-2] + rows[:, :, 2:]).add_(rows[:, :, 1:-1]).div_(9)
