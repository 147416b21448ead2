"""The parser's networks. Each takes ink as (N, 1, H, W) uint8 and gives logits."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle, relu

from ..tools.parser.views import ALPHABET, MARKS, MEETING_SIDE, MEETINGS, PIN_MAPS

_Pair = int | tuple[int, int]


def _conv(given: int, made: int, size: _Pair = 3, stride: _Pair = 1, dilation: int = 1) -> nn.Sequential:
    sizes = (size, size) if isinstance(size, int) else size
    padding = dilation * ((sizes[0] - 1) // 2), dilation * ((sizes[1] - 1) // 2)
    convolution = nn.Conv2d(given, made, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, size: _Pair = 3, dilation: int = 1) -> None:
        super().__init__()
        self.body = _conv(width, width, size, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def _stage(given: int, made: int, depth: int, stride: _Pair = 2) -> nn.Sequential:
    return nn.Sequential(_conv(given, made, stride=stride), *(_Residual(made) for _ in range(depth)))


class _Merge(nn.Module):
    """Bring coarse features up to the next finer level."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow, self.mix = nn.Conv2d(coarse, fine, 1), _conv(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(fine + interpolate(self.narrow(coarse), scale_factor=2.0))


def _head(given: int, made: int, bias: float = 0) -> nn.Conv2d:
    head = nn.Conv2d(given, made, 1)
    assert head.bias is not None
    nn.init.normal_(head.weight, std=0.01)
    nn.init.constant_(head.bias, bias)
    return head


def _levels(ink: Tensor) -> Tensor:
    return (ink.float() / 128).contiguous(memory_format=torch.channels_last)


class PageNetwork(nn.Module):
    """Gives mark heat and log box distances at a quarter of the size, and wires at full size.

    Distances are left, top, right, bottom in cells: four for a symbol, then four for a text.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(1, 16, 4, 2)
        self.by4, self.by8, self.by16 = _stage(16, 32, 1), _stage(32, 64, 2), _stage(64, 128, 1)
        self.context = nn.Sequential(_Residual(128, dilation=2), _Residual(128, dilation=3))
        self.up8, self.up4 = _Merge(128, 64), _Merge(64, 32)
        self.refine8, self.refine4 = _Residual(64), _Residual(32)
        self.spread = _conv(32, 48, 1)
        self.head_heat, self.head_boxes = _head(48, len(MARKS), -4), _head(48, 8, 1)
        self.head_wires = _head(48, 16, -3)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        by4 = self.by4(self.stem(_levels(ink)))
        by8 = self.by8(by4)
        informed = self.refine8(self.up8(self.context(self.by16(by8)), by8))
        features = self.spread(self.refine4(self.up4(informed, by4)))
        return (
            self.head_heat(features),
            self.head_boxes(features),
            pixel_shuffle(self.head_wires(features), 4),
        )


class SymbolNetwork(nn.Module):
    """Gives a symbol's kind, and its PIN_MAPS at a quarter of the size."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.stem = _conv(1, 16, 4, 2)
        self.by4, self.by8, self.by16 = _stage(16, 32, 2), _stage(32, 64, 3), _stage(64, 128, 2)
        self.summarise, self.inform = _conv(128, 256, 1), nn.Conv2d(256, 128, 1)
        self.up8, self.up4 = _Merge(128, 64), _Merge(64, 32)
        self.head_kind, self.head_pins = _head(256, kinds), _head(32, len(PIN_MAPS), -4)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        by4 = self.by4(self.stem(_levels(ink)))
        by8 = self.by8(by4)
        by16 = self.by16(by8)
        whole = self.summarise(by16).mean((2, 3), keepdim=True)
        pins = self.head_pins(self.up4(self.up8(relu(by16 + self.inform(whole)), by8), by4))
        return self.head_kind(whole).flatten(1), pins


class MeetingNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(1, 16, 4, 2)
        self.body = nn.Sequential(_Residual(16), _stage(16, 32, 1), _stage(32, 48, 1), nn.Flatten())
        self.head = nn.Linear(48 * (MEETING_SIDE // 8) ** 2, len(MEETINGS))

    def forward(self, ink: Tensor) -> Tensor:
        return self.head(self.body(self.stem(_levels(ink))))


class TextHead(nn.Module):
    """Takes the stock trunk's features, and gives (N, W / 4, classes) for CTC."""

    def __init__(self, given: int) -> None:
        super().__init__()
        self.prepare = nn.Sequential(nn.BatchNorm2d(given), nn.Dropout(0.1), _conv(given, 256, (1, 3)))
        self.context = nn.Sequential(*(_Residual(256, (1, 3), dilation) for dilation in (1, 2, 3)))
        self.head = nn.Sequential(nn.Dropout(0.1), _head(256, len(ALPHABET) + 1))

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.context(self.prepare(features.float()))).squeeze(2).transpose(1, 2)


class TextNetwork(nn.Module):
    """Gives (N, W / 4, classes) for CTC."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(1, 24, 4, 2)
        self.shapes = nn.Sequential(_stage(24, 48, 1), _stage(48, 80, 1, (2, 1)), _conv(80, 96, 3, (2, 1)))
        self.flatten = _conv(96, 160, (2, 1))
        self.context = nn.Sequential(*(_Residual(160, (1, 3), dilation) for dilation in (1, 2, 4, 1)))
        self.head = _head(160, len(ALPHABET) + 1)

    def forward(self, ink: Tensor) -> Tensor:
        features = self.context(self.flatten(self.shapes(self.stem(_levels(ink)))))
        return self.head(features).squeeze(2).transpose(1, 2)
