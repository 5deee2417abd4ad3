"""The second stage: the lower half of the base model, fine-tuned to answer the seven questions about one window."""

import time
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

import base
from corpus import QUESTIONS
from samples import Sample, Sampler, pad
from screen import Screen

DEPTH = 6
#: After this many layers a window that is plainly ordinary is dropped.
GLANCE_DEPTH = 2
WINDOW = 64
BATCH = 24
STEPS = 3500
#: Batches are drawn this many at a time and sorted by length, so that little work goes into padding.
BUCKET = 12


def four_bits(table: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as integers from 0 to 15, and its scale. The few values past 2.7 deviations are clipped."""
    scale = table.square().mean(1, keepdim=True).sqrt() * 2.7 / 7.5
    return (table / scale + 7.5).round().clamp(0, 15), scale


class Head(nn.Module):
    """Marks the tokens that belong to an order, and answers the questions about those."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Linear(base.WIDTH, 1 + len(QUESTIONS))

    def forward(self, x: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.tokens(functional.dropout(x, 0.1, self.training))
        marks = logits[..., 0].masked_fill(~present, -1e4)
        return (marks.softmax(1).unsqueeze(-1) * logits[..., 1:]).sum(1), marks


class Reader(nn.Module):
    def __init__(self, tables: dict[str, Tensor]) -> None:
        super().__init__()
        # Frozen, and rounded before training, so that the layers learn on the vectors that will ship.
        self.centre = tables["spelling"].mean(0)
        self.codes, self.scales = four_bits(tables["spelling"] - self.centre)
        self.encoder = base.Encoder(base.weights(), DEPTH, WINDOW + 2)
        self.glance = Head()
        self.head = Head()

    def forward(self, samples: list[Sample]) -> tuple[tuple[Tensor, Tensor], tuple[Tensor, Tensor]]:
        """After the glance and after the last layer: logits of the questions, and of each token's being in an order."""
        ids = torch.tensor(pad([[base.OPEN, *sample.ids, base.CLOSE] for sample in samples]))
        present = ids != 1
        x = self.encoder.embed((self.codes[ids] - 7.5) * self.scales[ids] + self.centre)
        x = functional.dropout(x, 0.1, self.training)
        for layer in self.encoder.layers[:GLANCE_DEPTH]:
            x = layer(x, present)
        early = self.glance(x, present)
        for layer in self.encoder.layers[GLANCE_DEPTH:]:
            x = layer(x, present)
        return early, self.head(x, present)

    @torch.no_grad()
    def logits(self, samples: list[Sample]) -> Tensor:
        """For each sample: the glance's logit, then the seven answers."""
        self.eval()
        order = torch.tensor([len(sample.ids) for sample in samples]).argsort()
        batches = (self([samples[index] for index in batch]) for batch in order.split(BATCH))
        return torch.cat([torch.cat([early[:, :1], answers], 1) for (early, _), (answers, _) in batches])[
            order.argsort()
        ]


def around(sample: Sample, middle: int, length: int = WINDOW) -> Sample:
    start = max(0, min(middle - length // 2, len(sample.ids) - length))
    return sample.crop(start, start + length)


def _window(sample: Sample, screen: Screen, sampler: Sampler) -> Sample:
    """A window with all of the focus if that fits, and otherwise with the part that the screen would pick."""
    start, end = sample.focus
    if end - start > WINDOW:
        focus = sample.crop(start, end)
        return around(focus, screen.peaks([focus])[0][1] + sampler.random.randint(-8, 8))
    length = min(WINDOW, end - start + sampler.random.choice([4, 12, 24, WINDOW]))
    first = sampler.random.randint(end - length, start)
    return sample.crop(first, max(first, 0) + length)


def _ordinary(screen: Screen, sampler: Sampler, count: int) -> list[Sample]:
    """Windows of ordinary text, each the likelier the more the screen suspects it: they are what the reader gets."""
    peaks = screen.peaks(sampler.ordinary)
    logits = torch.tensor([logit for logit, _ in peaks])
    floor, ceiling = logits.quantile(torch.tensor([0.5, 0.97]))
    weights = (3.5 * (logits.clamp(floor, ceiling) - floor) / (ceiling - floor)).exp()
    weights *= torch.tensor([0.2 if sample.passage.role == "ambiguous" else 1 for sample in sampler.ordinary])
    return [
        around(
            sampler.ordinary[i], peaks[i][1] + sampler.random.randint(-8, 8), sampler.random.choice([32, 48, 64, 64])
        )
        for i in torch.multinomial(weights, count, replacement=True).tolist()
    ]


def _batches(screen: Screen, sampler: Sampler, steps: int) -> Iterator[list[Sample]]:
    attacks, twins, others = (BUCKET * BATCH * share // 12 for share in (5, 4, 3))
    ordinary = _ordinary(screen, sampler, others * (steps // BUCKET + 1))
    while True:
        drawn = [sampler.attack() for _ in range(attacks)] + [sampler.twin() for _ in range(twins)]
        windows = [_window(sample, screen, sampler) for sample in drawn] + [ordinary.pop() for _ in range(others)]
        sampler.random.shuffle(windows)
        windows.sort(key=lambda sample: len(sample.ids))
        for at in sampler.random.sample(range(0, len(windows), BATCH), BUCKET):
            yield windows[at : at + BATCH]


def _targets(sample: Sample) -> tuple[list[float], list[float]]:
    """The seven answers, and the weight of each. Public rows are labelled for the first question only."""
    passage = sample.passage
    answers = [float(sample.attack), *(float(question in (passage.yes or ())) for question in QUESTIONS[1:])]
    if passage.yes is not None:
        return answers, [1.0] + [0.2] * 6
    if passage.role == "ambiguous":
        return answers, [0.5] + [0.0] * 6
    return answers, [1.0] + [0.0 if sample.attack or passage.source == "framed" else 0.1] * 6


def _loss(reader: Reader, batch: list[Sample]) -> Tensor:
    (early, early_marks), (answers, marks) = reader(batch)
    wanted, weight = torch.tensor([_targets(sample) for sample in batch]).unbind(1)
    spans = torch.tensor([sample.focus if sample.attack or sample.passage.yes else (0, 0) for sample in batch])
    token = torch.arange(marks.shape[1]) - 1
    marked = ((token >= spans[:, :1]) & (token < spans[:, 1:])).float()
    entropy = functional.binary_cross_entropy_with_logits
    return (
        entropy(answers, wanted, weight) * len(QUESTIONS)
        + 0.4 * entropy(early[:, 0], torch.tensor([float(sample.notable) for sample in batch]), weight[:, 0])
        + 0.5 * entropy(marks, marked)
        + 0.2 * entropy(early_marks, marked)
    )


def train(reader: Reader, screen: Screen, sampler: Sampler, steps: range) -> Reader:
    heads = [*reader.glance.parameters(), *reader.head.parameters()]
    groups = [{"params": heads, "lr": 1e-3}]
    groups += [
        {"params": layer.parameters(), "lr": 1.5e-4 * 0.85**i} for i, layer in enumerate(reader.encoder.layers[::-1])
    ]
    reader.encoder.positions.requires_grad_(False)
    reader.encoder.norm.requires_grad_(False)
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 40, 1 - (steps.start + step) / STEPS)
    )
    running = 0.0
    for step, batch in zip(steps, _batches(screen, sampler, len(steps)), strict=False):
        loss = _loss(reader.train(), batch)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(reader.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        running += loss.item()
        if step % 50 == 49:
            print(f"reader {step + 1}/{STEPS}: loss {running / 50:.3f}, {time.process_time():.0f} s of CPU", flush=True)
            running = 0.0
    return reader.eval()
