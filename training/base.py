"""The pretrained encoders that training starts from. They have the same shape and vocabulary."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from encoder import CLOSE, OPEN, Encoder
from rounding import from_four_bits, to_four_bits


class Source(NamedTuple):
    repository: str
    revision: str
    depth: int
    #: RoBERTa's positions start after its padding token's.
    first_position: int

    def file(self, name: str) -> Path:
        return Path(hf_hub_download(self.repository, name, revision=self.revision))


PARAPHRASE = Source(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 12, 0
)
GRANITE = Source("ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", 6, 2)
WIDTH = 384
#: Our name for each part of a layer, and the base model's names for what it joins.
PARTS = {
    "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "down_norm": ["output.LayerNorm"],
}


@dataclass
class Base:
    #: The kept pieces' embeddings, rounded before training so that the layers learn on the vectors that ship.
    codes: Tensor
    scales: Tensor
    #: The weights of an `Encoder`.
    state: dict[str, Tensor]
    depth: int

    def table(self) -> Tensor:
        return from_four_bits(self.codes, self.scales)

    def encoder(self, depth: int) -> Encoder:
        """The lowest `depth` layers."""
        encoder = Encoder(WIDTH, depth)
        encoder.load_state_dict({name: self.state[name][: len(own)] for name, own in encoder.state_dict().items()})
        return encoder

    @torch.no_grad()
    def meanings(self) -> Tensor:
        """
        The whole model's output for each piece alone. It was trained on parallel text, so the translations of a word
        share a meaning, which carries what is learnt in one language to the others.
        """
        encoder, table = self.encoder(self.depth).eval(), self.table()
        alone = torch.tensor([[OPEN, token, CLOSE] for token in range(len(table))])
        meanings = torch.cat([encoder(table[ids], ids >= 0)[-1].mean(1) for ids in alone.split(2048)])
        return functional.normalize(meanings - meanings.mean(0))


def pieces() -> list[tuple[str, float]]:
    """Each piece of the base vocabulary with its log probability, in the order of the embedding table."""
    tokenizer = json.loads(PARAPHRASE.file("tokenizer.json").read_bytes())
    return [(piece, score) for piece, score in tokenizer["model"]["vocab"]]


def download(source: Source, rows: list[int]) -> Base:
    stored = load_file(source.file("model.safetensors"))
    weights = {name: tensor.to(torch.get_default_device(), torch.float32) for name, tensor in stored.items()}
    table = weights["embeddings.word_embeddings.weight"][rows]
    centre = table.mean(0)
    # What is the same for every token is added once, with its position.
    shared = centre + weights["embeddings.token_type_embeddings.weight"][0]
    state = {"positions": weights["embeddings.position_embeddings.weight"][source.first_position :] + shared}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for layer in range(source.depth):
            for part, names in PARTS.items():
                joined = torch.cat([weights[f"encoder.layer.{layer}.{name}.{kind}"] for name in names])
                state[f"layers.{layer}.{part}.{kind}"] = joined
    return Base(*to_four_bits(table - centre), state, source.depth)
