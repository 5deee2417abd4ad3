"""How weights are stored. kernels.c undoes it."""

import torch
from torch import Tensor


def to_eight_bits(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as integers from -127 to 127, and its scale."""
    scales = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (weight / scales).round().to(torch.int8), scales


def to_four_bits(table: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as integers from 0 to 15, two to a byte, and its scale. Values past 2.7 deviations are clipped."""
    scales = table.square().mean(1, keepdim=True).sqrt() * 2.7 / 7.5
    codes = (table / scales + 7.5).round().clamp(0, 15).to(torch.uint8)
    return codes[:, ::2] | codes[:, 1::2] << 4, scales


def from_four_bits(codes: Tensor, scales: Tensor) -> Tensor:
    return (torch.stack([codes & 15, codes >> 4], 2).flatten(1) - 7.5) * scales
