"""A BERT encoder, as src/detect/bundled/reader.ts runs it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

OPEN, PAD, CLOSE = 0, 1, 2
HEAD_WIDTH = 32
MOST_TOKENS = 128


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, 1e-12)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)
        self.down_norm = nn.LayerNorm(width, 1e-12)
        self.dropout = nn.Dropout(0.1)

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        x = self.mix_norm(x + self.dropout(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.down_norm(x + self.dropout(self.down(functional.gelu(self.up(x)))))


class Encoder(nn.Module):
    """Works on token vectors that the caller looks up."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS, width))
        self.norm = nn.LayerNorm(width, 1e-12)
        self.dropout = nn.Dropout(0.1)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))

    def forward(self, vectors: Tensor, present: Tensor) -> list[Tensor]:
        """The tokens' states before the first layer and after each."""
        states = [self.dropout(self.norm(vectors + self.positions[: vectors.shape[1]]))]
        for layer in self.layers:
            states.append(layer(states[-1], present))
        return states
