"""A transformer that answers the seven questions about one window. The teachers and the second stage are each one."""

from torch import Tensor, nn
from torch.nn import functional

from base import WIDTH, Base
from corpus import QUESTIONS
from encoder import PAD

#: The most tokens that the shipped reader takes at once.
WINDOW = 64


class Reader(nn.Module):
    def __init__(self, base: Base, depths: tuple[int, ...]) -> None:
        """It answers after each of `depths` layers, so that a plainly ordinary window can be dropped early."""
        super().__init__()
        # Frozen, or the languages with few examples would be left behind.
        self.table = base.table()
        self.encoder = base.encoder(depths[-1])
        self.heads = nn.ModuleDict({str(depth): nn.Linear(WIDTH, 1 + len(QUESTIONS)) for depth in depths})

    def forward(self, ids: Tensor) -> list[tuple[Tensor, Tensor]]:
        """From each head: a logit for each question, and one that marks each token as part of an order."""
        present = ids != PAD
        states = self.encoder(functional.embedding(ids, self.table), present)
        answers = []
        for depth, head in self.heads.items():
            logits = head(states[int(depth)]).float()
            marks = logits[..., 0].masked_fill(~present, -1e4)
            # The marked tokens answer.
            answers.append(((marks.softmax(1).unsqueeze(-1) * logits[..., 1:]).sum(1), marks))
        return answers
