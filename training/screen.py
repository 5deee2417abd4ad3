"""The first stage: a small convolution that scores every window of a text."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from encoder import PAD
from tables import LearntTable

WIDTH = 32
FILTERS = 64
HIDDEN = 64
#: A window is `BLOCKS` blocks of `BLOCK` tokens, and one starts at every block.
BLOCK = 8
BLOCKS = 4


class Screen(nn.Module):
    def __init__(self, known: Tensor) -> None:
        super().__init__()
        self.table: nn.Module = LearntTable(known, WIDTH)
        self.filters = nn.Linear(3 * WIDTH, FILTERS)
        self.hidden = nn.Linear(FILTERS, HIDDEN)
        self.out = nn.Linear(HIDDEN, 1)

    def forward(self, ids: Tensor) -> Tensor:
        """A logit for each window of each row."""
        present = (ids != PAD).unsqueeze(-1)
        vectors = self.table(ids) * present
        padded = functional.pad(vectors, (0, 0, 1, 1))
        trigrams = self.filters(padded.unfold(1, 3, 1).transpose(2, 3).flatten(2))
        blocks = (trigrams * present).unflatten(1, (-1, BLOCK)).amax(2).relu()
        windows = blocks.unfold(1, BLOCKS, 1).amax(3)
        return self.out(self.hidden(windows).relu()).squeeze(-1).float()

    def along(self, ids: Sequence[int]) -> Tensor:
        """A logit for each window of one text."""
        length = max(BLOCKS, -(-len(ids) // BLOCK)) * BLOCK
        return self(torch.tensor([[*ids, *[PAD] * (length - len(ids))]]))[0]
