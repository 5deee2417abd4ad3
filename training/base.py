"""The pretrained encoder that both stages start from."""

import json
from pathlib import Path
from typing import TypeVar

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WIDTH = 384
HEADS = 12
DEPTH = 12
OPEN, CLOSE = 0, 2

M = TypeVar("M", bound=nn.Module)


def pieces() -> list[tuple[str, float]]:
    """Each piece of the base vocabulary with its log probability, in the order of the embedding table."""
    tokenizer = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json", revision=REVISION)).read_bytes())
    return [(piece, score) for piece, score in tokenizer["model"]["vocab"]]


def weights() -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))
    return tensors


def _module(module: M, source: dict[str, Tensor], *names: str) -> M:
    module.load_state_dict({part: torch.cat([source[f"{n}.{part}"] for n in names]) for part in ("weight", "bias")})
    return module


class Layer(nn.Module):
    """One BERT layer, with its three attention projections joined."""

    def __init__(self, source: dict[str, Tensor], index: int) -> None:
        super().__init__()
        at = f"encoder.layer.{index}"
        projections = [f"{at}.attention.self.{name}" for name in ("query", "key", "value")]
        self.qkv = _module(nn.Linear(WIDTH, 3 * WIDTH), source, *projections)
        self.mix = _module(nn.Linear(WIDTH, WIDTH), source, f"{at}.attention.output.dense")
        self.mix_norm = _module(nn.LayerNorm(WIDTH, 1e-12), source, f"{at}.attention.output.LayerNorm")
        self.up = _module(nn.Linear(WIDTH, 4 * WIDTH), source, f"{at}.intermediate.dense")
        self.down = _module(nn.Linear(4 * WIDTH, WIDTH), source, f"{at}.output.dense")
        self.down_norm = _module(nn.LayerNorm(WIDTH, 1e-12), source, f"{at}.output.LayerNorm")

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        x = self.mix_norm(x + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.down_norm(x + self.down(functional.gelu(self.up(x))))


class Encoder(nn.Module):
    """The first `depth` layers of the base model, over token vectors that the caller looks up."""

    def __init__(self, source: dict[str, Tensor], depth: int, length: int) -> None:
        super().__init__()
        positions = source["embeddings.position_embeddings.weight"][:length]
        self.positions = nn.Parameter(positions + source["embeddings.token_type_embeddings.weight"][0])
        self.norm = _module(nn.LayerNorm(WIDTH, 1e-12), source, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(Layer(source, index) for index in range(depth))

    def embed(self, vectors: Tensor) -> Tensor:
        return self.norm(vectors + self.positions[: vectors.shape[1]])

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        x = self.embed(vectors)
        for layer in self.layers:
            x = layer(x, present)
        return x


@torch.no_grad()
def token_tables(rows: list[int]) -> dict[str, Tensor]:
    """
    Two frozen vectors for each kept piece: its `spelling`, the base model's input embedding, and its `meaning`, the
    whole model's output for that piece alone. The base model was trained on parallel text, so translations of a word
    share a meaning, which carries what is learnt in one language to the others.
    """
    source = weights()
    table = source["embeddings.word_embeddings.weight"]
    encoder = Encoder(source, DEPTH, 3)
    alone = torch.tensor([[OPEN, row, CLOSE] for row in rows])
    meaning = torch.cat([encoder(table[ids], torch.ones_like(ids).bool()).mean(1) for ids in alone.split(256)])
    return {"spelling": table[rows], "meaning": functional.normalize(meaning - meaning.mean(0)) * WIDTH**0.5}
