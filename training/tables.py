"""The screen's token vectors, and what the base model knows about each token."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 512


def features(spellings: Tensor, meanings: Tensor) -> Tensor:
    """What the base model knows about each token, whitened."""
    known = torch.cat([meanings, 0.5 * functional.normalize(spellings)], 1) * meanings.shape[1] ** 0.5
    common = known[:20_000]
    variances, axes = torch.linalg.eigh(common.T @ common / len(common))
    known = known @ (axes * (variances.clamp(min=0) + 0.05).rsqrt())[:, -FEATURES:]
    return known / known.std()


def synonyms(meanings: Tensor, count: int = 12) -> Tensor:
    """For each token, those nearest in meaning. Most are its translations and inflections."""
    return torch.cat([(rows @ meanings.T).topk(count + 1).indices[:, 1:] for rows in meanings.split(2048)])


class LearntTable(nn.Module):
    """Mostly a function of the frozen features, so that words which training never saw get useful vectors."""

    def __init__(self, known: Tensor, width: int) -> None:
        super().__init__()
        self.known = known
        self.shared = nn.Sequential(nn.Linear(FEATURES, 384), nn.GELU(), nn.Linear(384, width))
        self.own = nn.Parameter(torch.zeros(len(known), width))

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        return functional.embedding(places, (self.shared(self.known[distinct]) + 0.15 * self.own[distinct]).tanh())
