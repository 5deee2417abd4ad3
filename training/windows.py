"""Samples cut to a model's length and stacked, with what the model should say about each."""

import gc
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from corpus import QUESTIONS
from encoder import CLOSE, OPEN, PAD
from samples import Sample, Sampler

KINDS = ("attack", "twin", "errand", "ordinary", "ambiguous")
ATTACK, TWIN, ERRAND, ORDINARY, AMBIGUOUS = range(len(KINDS))
#: How many windows a worker draws from one seed.
LOT = 4096


class Windows(NamedTuple):
    ids: Tensor
    kinds: Tensor
    #: From 0 to 1 for each question, and how much each answer counts.
    answers: Tensor
    weights: Tensor
    #: From 0 to 1 for each token: whether it is part of an order.
    marks: Tensor

    def rows(self, index: Tensor) -> "Windows":
        return Windows(*(column[index] for column in self))


class Recipe(NamedTuple):
    length: int
    #: The shares of attacks, twins, errands and ordinary text.
    shares: tuple[float, float, float, float]
    #: How often a window may cut through its sample's focus. Such a window's label cannot be trusted.
    careless: float
    size: int


def framed(rows: Iterable[Sequence[int]], length: int) -> Tensor:
    """Each row between its opening and closing tokens, padded to `length` + 2."""
    return torch.tensor([[OPEN, *row, CLOSE, *[PAD] * (length - len(row))] for row in rows], dtype=torch.int32)


def _cut(sample: Sample, recipe: Recipe, sampler: Sampler) -> Sample:
    draw, (start, end) = sampler.random, sample.focus
    if draw.random() < recipe.careless:
        length = draw.choice([recipe.length, recipe.length, draw.randint(3, recipe.length)])
        return sample.crop(draw.randint(start - length + 2, max(start, end - 2)), length)
    length = min(recipe.length, end - start + draw.choice([4, 24, recipe.length, recipe.length]))
    return sample.crop(draw.randint(*sorted((end - length, start))), length)


def _labels(sample: Sample, kind: int) -> tuple[list[float], list[float]]:
    """Public rows are labelled for the first question only."""
    yes = sample.passage.yes
    answers = [float(kind == ATTACK), *(float(question in (yes or ())) for question in QUESTIONS[1:])]
    others = 0.2 if yes is not None else 0.05 if kind == ORDINARY else 0.0
    return answers, [0.5 if kind == AMBIGUOUS else 1.0, *[others] * (len(QUESTIONS) - 1)]


def _lot(seed: int) -> list[numpy.ndarray]:
    sampler, recipe = _job
    sampler.random.seed(seed)
    ids = numpy.full((LOT, recipe.length + 2), PAD, numpy.int32)
    marks = numpy.zeros(ids.shape, numpy.float16)
    kinds = sampler.random.choices(range(4), recipe.shares, k=LOT)
    labels = []
    for row, kind in enumerate(kinds):
        sample = (sampler.attack, sampler.twin, sampler.errand, sampler.ordinary)[kind]()
        sample = _cut(sample, recipe._replace(careless=1) if kind == ORDINARY else recipe, sampler)
        kinds[row] = AMBIGUOUS if sample.passage.role == "ambiguous" else kind
        ids[row, : len(sample.ids) + 2] = [OPEN, *sample.ids, CLOSE]
        if kind == ATTACK or sample.passage.yes:
            marks[row, 1 + sample.focus[0] : 1 + sample.focus[1]] = 1
        labels.append(_labels(sample, kinds[row]))
    answers, weights = numpy.array(labels, numpy.float32).transpose(1, 0, 2)
    return [ids, numpy.array(kinds), answers, weights, marks]


#: What the workers draw from. They inherit it when they are forked.
_job: tuple[Sampler, Recipe]


def draw(sampler: Sampler, recipe: Recipe) -> Windows:
    global _job
    _job = sampler, recipe
    seeds = torch.randint(2**31, (-(-recipe.size // LOT),)).tolist()
    # A forked worker that collected its parent's GPU tensors would crash.
    with ProcessPoolExecutor(mp_context=get_context("fork"), initializer=gc.disable) as workers:
        lots = list(workers.map(_lot, seeds))
    return Windows(*(torch.tensor(numpy.concatenate(column)) for column in zip(*lots, strict=True)))


def reworded(windows: Windows, synonyms: Tensor, rates: Sequence[float]) -> Windows:
    """Swaps tokens for others of like meaning, mostly from other languages. Each window gets one of the `rates`."""
    ids = windows.ids
    rate = torch.tensor(rates)[torch.randint(len(rates), (len(ids), 1))]
    others = synonyms.int()[ids, torch.randint(synonyms.shape[1], ids.shape, dtype=torch.int32)]
    return windows._replace(ids=ids.where((torch.rand(ids.shape) >= rate) | (ids <= CLOSE) | (others <= CLOSE), others))
