"""Rebuilds model/ from the public data, the examples and the base model. `training/run` starts it."""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch

import base
import calibrate
import corpus
import export
import harmless
import reader
import screen
import vocabulary
from samples import Sampler

CACHE = export.ROOT / ".cache/training"
#: The reader's steps in each round. The first keeps more sources unseen, so that they can be measured.
ROUNDS = (range(1900), range(1900, reader.STEPS))

T = TypeVar("T")


def cached(name: str, make: Callable[[], T]) -> T:
    """A stage's result, from an earlier run if it got that far."""
    path = CACHE / f"{name}.pickle"
    if not path.exists():
        print(f"Making {name}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(pickle.dumps(make()))
        partial.replace(path)
    result: T = pickle.loads(path.read_bytes())
    return result


def train_round(
    number: int, model: reader.Reader, tables: dict[str, torch.Tensor], sampler: Sampler
) -> tuple[screen.Screen, reader.Reader]:
    torch.manual_seed(number)
    first = screen.Screen(tables)
    first.load_state_dict(cached(f"screen-{number}", lambda: screen.train(tables, sampler).state_dict()))
    state = cached(f"reader-{number}", lambda: reader.train(model, first, sampler, ROUNDS[number - 1]).state_dict())
    model.load_state_dict(state)
    return first, model


def main() -> None:
    parser = argparse.ArgumentParser(prog="training/run", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds detector/*.jsonl.gz")
    parser.add_argument("--rounds", type=int, choices=(1, 2), default=2, help="1 stops with more sources unseen")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    rows = corpus.public_rows(options.data)
    words = cached("vocabulary", lambda: vocabulary.prune(base.pieces(), (row["text"] for row in rows)))
    tables = cached("tables", lambda: base.token_tables(words.rows))
    own = [*corpus.examples(), *harmless.passages()]
    second = reader.Reader(tables)
    for number in range(1, options.rounds + 1):
        sampler = Sampler([*corpus.public(rows, corpus.unseen(number)), *own], words, seed=number)
        first, second = train_round(number, second, tables, sampler)

    export.round_weights(first.filters, first.hidden, first.out, second)
    threshold = calibrate.screen_threshold(first, sampler.reserved)
    calibrate.scale_verdict(second, first, sampler.reserved, threshold)
    export.write_screen(first, words, threshold)
    export.write_reader(second, calibrate.GLANCE_THRESHOLD)
    export.write_kernels()
    export.write_parity(first, second, sampler)


if __name__ == "__main__":
    main()
