"""The reader's two networks. Both are all convolutions, so they take a picture of any width."""

import torch
from torch import Tensor, nn

from inkdigit.models.outputs import FINDER_CHANNELS, RECOGNISER_CHANNELS
from inkdigit.recipes.sections import ReaderNetwork

Pair = int | tuple[int, int]
GREY, SPREAD = 96, 64  # inputs are (pixel - GREY) / SPREAD


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)  # type: ignore[no-any-return, no-untyped-call]


def reader_network(settings: ReaderNetwork) -> nn.Sequential:
    layers = (_recogniser if settings.kind == "recogniser" else _finder)(settings.width)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[no-any-return, call-overload]


def as_input(pixels: Tensor) -> Tensor:
    """(n, height, width) bytes as (n, 1, height, width)."""
    return ((pixels[..., None].float() - GREY) / SPREAD).permute(0, 3, 1, 2)


def _recogniser(width: float) -> list[nn.Module]:
    """(n, 1, 32, w) to (n, channels, 1, w / 4). Each frame sees about 50 pixels to either side."""
    a, b, c, d = (_channels(count, width) for count in (32, 64, 128, 192))
    return [
        *_layer(1, a, 5, stride=2),
        *_layer(a, b, stride=2), *_block(b), *_block(b),
        *_layer(b, c, stride=(2, 1)), *_block(c),
        *_convolve(c, d, (4, 1), padding=0), nn.ReLU(inplace=True),
        *(layer for dilation in (1, 2, 4) for layer in _block(d, (1, 3), dilation)),
        nn.Conv2d(d, RECOGNISER_CHANNELS, 1),
    ]  # fmt: skip


def _finder(width: float) -> list[nn.Module]:
    """A U-Net from (n, 1, h, w) to (n, channels, h / 4, w / 4), for sides that are multiples of 16."""
    a, b, c, d = (_channels(count, width) for count in (16, 32, 64, 96))

    def detour(outer: int, inner: int, *middle: nn.Module) -> list[nn.Module]:
        down = [*_layer(outer, inner, stride=2), *_block(inner), *middle]
        return [Residual(*down, *_convolve(inner, outer, 1), nn.Upsample(scale_factor=2)), nn.ReLU(inplace=True)]

    return [
        *_layer(1, a, 5, stride=2),
        *_layer(a, b, stride=2),
        *detour(b, c, *detour(c, d, *_block(d, dilation=2)), *_block(c)),
        *_block(b),
        *_layer(b, c, 1),
        nn.Conv2d(c, FINDER_CHANNELS, 1),
    ]


def _channels(count: int, width: float) -> int:
    return 8 * max(1, round(count * width / 8))


def _convolve(
    inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, dilation: int = 1, padding: int | None = None
) -> list[nn.Module]:
    rows, columns = (size, size) if isinstance(size, int) else size
    same = (dilation * (rows // 2), dilation * (columns // 2))
    convolution = nn.Conv2d(inputs, outputs, size, stride, same if padding is None else padding, dilation, bias=False)
    return [convolution, nn.BatchNorm2d(outputs, momentum=0.02)]


def _layer(inputs: int, outputs: int, size: int = 3, stride: Pair = 1) -> list[nn.Module]:
    return [*_convolve(inputs, outputs, size, stride), nn.ReLU(inplace=True)]


def _block(channels: int, size: Pair = 3, dilation: int = 1) -> list[nn.Module]:
    return [Residual(*_convolve(channels, channels, size, dilation=dilation)), nn.ReLU(inplace=True)]
