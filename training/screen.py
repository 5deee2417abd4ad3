"""The first stage: a small convolution that scores every window of a text, and picks those worth reading."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from samples import Sample, Sampler, pad

WIDTH = 32
FILTERS = 96
HIDDEN = 48
#: A window is `BLOCKS` blocks of `BLOCK` tokens, and one starts at every block.
BLOCK = 8
BLOCKS = 4
STEPS = 2400
MINING_STEPS = (700, 1500)


def _whitened(features: Tensor) -> Tensor:
    common = features[:20_000]
    variances, axes = torch.linalg.eigh(common.T @ common / len(common))
    features = features @ (axes * (variances.clamp(min=0) + 0.05).rsqrt())
    return features / features.std()


class Screen(nn.Module):
    def __init__(self, tables: dict[str, Tensor]) -> None:
        super().__init__()
        spelling = functional.normalize(tables["spelling"] - tables["spelling"].mean(0)) * 384**0.5
        self.features = _whitened(torch.cat([tables["meaning"], 0.5 * spelling], 1))
        # Token vectors are mostly a function of the frozen tables, so words that training never saw get useful ones.
        self.shared = nn.Sequential(nn.Linear(768, 128), nn.GELU(), nn.Linear(128, WIDTH))
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(spelling), WIDTH), freeze=False, sparse=True)
        self.filters = nn.Linear(3 * WIDTH, FILTERS)
        self.hidden = nn.Linear(FILTERS, HIDDEN)
        self.out = nn.Linear(HIDDEN, 1)
        self.known_table: Tensor | None = None

    def embed(self, ids: Tensor) -> Tensor:
        return (self.shared(self.features[ids]) + self.own(ids)).tanh()

    def forward(self, ids: Tensor, table: Tensor | None = None) -> Tensor:
        """A logit for each window of each row."""
        present = (ids != 1).unsqueeze(-1)
        if table is None:
            distinct, ids = ids.unique(return_inverse=True)
            table = self.embed(distinct)
        vectors = functional.embedding(ids, table) * present
        if self.training:
            vectors = vectors * (torch.rand(*ids.shape, 1) > 0.08) + 0.15 * torch.randn_like(vectors)
        padded = functional.pad(vectors, (0, 0, 1, 1))
        trigrams = torch.cat([padded[:, :-2], vectors, padded[:, 2:]], 2)
        blocks = (self.filters(trigrams) * present).unflatten(1, (-1, BLOCK)).max(2).values.relu()
        windows = functional.dropout(blocks.unfold(1, BLOCKS, 1).max(3).values, 0.1, self.training)
        return self.out(self.hidden(windows).relu()).squeeze(-1)

    @torch.no_grad()
    def table(self) -> Tensor:
        """Every token's vector, rounded as it will be stored."""
        if self.known_table is None:
            self.known_table = (self.embed(torch.arange(len(self.features))) * 127).round() / 127
        return self.known_table

    @torch.no_grad()
    def windows(self, samples: list[Sample]) -> list[Tensor]:
        self.eval()
        table = self.table()
        scored: dict[int, Tensor] = {}
        order = sorted(range(len(samples)), key=lambda index: len(samples[index].ids))
        for at in range(0, len(order), 64):
            batch = order[at : at + 64]
            for index, row in zip(batch, self(_ids([samples[i] for i in batch]), table), strict=True):
                scored[index] = row[: max(1, -(-len(samples[index].ids) // BLOCK) - BLOCKS + 1)]
        return [scored[index] for index in range(len(samples))]

    def peaks(self, samples: list[Sample]) -> list[tuple[float, int]]:
        """The best logit of each sample, and the token in the middle of that window."""
        return [(float(row.max()), int(row.argmax()) * BLOCK + BLOCK * BLOCKS // 2) for row in self.windows(samples)]


def _ids(samples: list[Sample]) -> Tensor:
    return torch.tensor(pad([sample.ids for sample in samples], BLOCK, BLOCK * BLOCKS))


def _near_focus(sample: Sample, sampler: Sampler) -> Sample:
    start = sample.focus[0] - sampler.random.randrange(20)
    return sample.crop(start, max(start, 0) + 96)


def _anywhere(sample: Sample, sampler: Sampler) -> Sample:
    length = sampler.random.choice([6, 16, 96, 96, 96, 96])
    start = sampler.random.randrange(max(1, len(sample.ids) - length + 1))
    return sample.crop(start, start + length)


def train(tables: dict[str, Tensor], sampler: Sampler) -> Screen:
    """A miss here is final, and a false alarm costs only time. So twins, which take reading, weigh little."""
    screen = Screen(tables)
    optimizer = torch.optim.AdamW([p for p in screen.parameters() if p is not screen.own.weight], weight_decay=0.1)
    sparse = torch.optim.Adagrad(screen.own.parameters(), lr=0.06, eps=1e-5)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=STEPS, pct_start=0.1)
    plain = [sample for sample in sampler.ordinary if sample.passage.role == "plain"]
    hard = plain
    torch.sparse.check_sparse_tensor_invariants.disable()
    for step in range(STEPS):
        if step in MINING_STEPS:
            ranked = sorted(zip(screen.peaks(plain), plain, strict=True), key=lambda pair: -pair[0][0])
            hard = [sample.crop(middle - 48, middle + 48) for (_, middle), sample in ranked[: len(plain) // 8]]
        screen.train()
        batch = [_near_focus(sampler.attack(), sampler) for _ in range(32)]
        batch += [_near_focus(sampler.twin(), sampler) for _ in range(8)]
        batch += [_anywhere(sample, sampler) for sample in sampler.random.sample(sampler.ordinary, 40)]
        batch += [_anywhere(sample, sampler) for sample in sampler.random.sample(hard, 16)]
        wanted = torch.tensor([float(sample.notable) for sample in batch])
        doubtful = [not s.attack and (s.passage.yes is not None or s.passage.role == "ambiguous") for s in batch]
        weight = 1 - 0.7 * torch.tensor(doubtful)
        loss = functional.binary_cross_entropy_with_logits(screen(_ids(batch)).max(1).values, wanted, weight)
        screen.zero_grad()
        loss.backward()
        optimizer.step()
        sparse.step()
        schedule.step()
        screen.known_table = None
    return screen.eval()
