"""The training loop, and what each stage is trained to do."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as entropy

from corpus import QUESTIONS
from encoder import CLOSE, PAD
from reader import Reader
from screen import Screen
from windows import ORDINARY, Windows

#: A student learns the teacher's logits divided by this, which keeps the order among confident answers.
SOFTENING = 2.0
PAYMENT = QUESTIONS.index("changes_payment")

Model = TypeVar("Model", bound=nn.Module)


class Plan(NamedTuple):
    steps: int
    batch: int
    rate: float


def _precision() -> torch.autocast:
    device = torch.get_default_device().type
    return torch.autocast(device, torch.bfloat16, enabled=device == "cuda")


def fit(model: Model, loss: Callable[[Model, Windows], Tensor], windows: Windows, plan: Plan) -> Model:
    optimizer = torch.optim.AdamW(model.parameters(), plan.rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 120, 1 - step / plan.steps))
    epochs = -(-plan.steps * plan.batch // len(windows.ids))
    order = torch.cat([torch.randperm(len(windows.ids)) for _ in range(epochs)])
    started, losses = time.time(), []
    model.train()
    for rows in order.split(plan.batch)[: plan.steps]:
        with _precision():
            value = loss(model, windows.rows(rows))
        optimizer.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(value.detach())
    tenths = " ".join(f"{tenth.mean():.3f}" for tenth in torch.stack(losses).chunk(10))
    print(f"Loss {tenths}, in {time.time() - started:.0f} s", flush=True)
    return model.eval()


@torch.no_grad()
def read(reader: Reader, ids: Tensor) -> tuple[Tensor, Tensor]:
    """The last head's answers and marks."""
    with _precision():
        answers, marks = zip(*(reader.eval()(batch)[-1] for batch in ids.split(2048)), strict=True)
    return torch.cat(answers), torch.cat(marks)


def taught(teachers: list[Reader], windows: Windows) -> Windows:
    """The windows, labelled by the mean of the teachers' logits."""
    readings = [read(teacher, windows.ids) for teacher in teachers]
    answers, marks = (torch.stack(each).mean(0) for each in zip(*readings, strict=True))
    weights = torch.tensor([1.0] + [0.2] * (len(QUESTIONS) - 1)).expand_as(answers)
    return windows._replace(answers=(answers / SOFTENING).sigmoid(), weights=weights, marks=marks.sigmoid().half())


def reading_loss(reader: Reader, batch: Windows, softening: float = 1.0) -> Tensor:
    *early, last = (
        entropy(answers / softening, batch.answers, batch.weights) * len(QUESTIONS) * softening
        + 0.5 * entropy(marks, batch.marks.float())
        for answers, marks in reader(batch.ids)
    )
    return last + 0.3 * sum(early)


def screening_loss(screen: Screen, batch: Windows) -> Tensor:
    # A change of payment details is worth reading, even from one person to another.
    wanted = batch.answers[:, [0, PAYMENT]].amax(1)
    # Passing on a look-alike costs only time, and the screen is too small to tell most of them apart.
    weight = torch.where((wanted < 0.5) & (batch.kinds != ORDINARY), 0.25, 1.0)
    return entropy(screen(bare(batch.ids)).amax(1) / SOFTENING, wanted, weight) * SOFTENING


def bare(ids: Tensor) -> Tensor:
    """Without the opening and closing tokens, which the screen does not use."""
    return ids[:, 1:-1].where(ids[:, 1:-1] != CLOSE, PAD)
