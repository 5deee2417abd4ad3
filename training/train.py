"""Rebuilds model/ from the public data, the examples and the base models. `training/run` starts it."""

import argparse
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch

import base
import corpus
import export
import harmless
import tables
import vocabulary
import web
from fit import SOFTENING, Model, Plan, fit, read, reading_loss, screening_loss, taught
from reader import WINDOW, Reader
from samples import Sampler
from screen import Screen
from windows import Recipe, Windows, draw, framed, reworded

CACHE = export.ROOT / ".cache/training"

#: Teachers learn from labels, on windows long enough to hold the whole of what was labelled.
LABELLED = Recipe(length=96, shares=(0.31, 0.23, 0, 0.46), careless=0, size=300_000)
#: The shipped stages learn from the teachers, on windows cut anywhere, as they are in use.
TAUGHT = Recipe(length=WINDOW, shares=(0.31, 0.16, 0.03, 0.5), careless=0.25, size=1_000_000)
PLANS = {
    "scout": Plan(steps=800, batch=192, rate=1.5e-4),
    "paraphrase": Plan(steps=1500, batch=192, rate=1e-4),
    "granite": Plan(steps=1500, batch=192, rate=1.5e-4),
    "reader": Plan(steps=2000, batch=512, rate=2e-4),
    "screen": Plan(steps=3000, batch=2048, rate=3e-3),
}
#: The logit under which a window is dropped: by the screen, and by the reader after so many layers.
SCREEN_THRESHOLD = -3.0
EXITS = {1: -4.3, 2: -4.0, 3: -3.85, 4: -3.6, 6: -100.0}

T = TypeVar("T")


def cached(name: str, make: Callable[[], T]) -> T:
    """A stage's result, from an earlier run if it got that far."""
    path = CACHE / f"{name}.pickle"
    if not path.exists():
        print(f"Making {name}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".partial")
        unfinished.write_bytes(pickle.dumps(make()))
        unfinished.replace(path)
    result: T = pickle.loads(path.read_bytes())
    return result


def favour_hard_text(sampler: Sampler, scout: Reader, share: float) -> None:
    """Most ordinary text teaches nothing, so what a first, quick model suspects is drawn up to fifty times as often."""
    chunks = sampler.chunks[: int(len(sampler.chunks) * share)]
    halves = [framed((chunk.ids[at:][:WINDOW] for chunk in chunks), WINDOW) for at in (0, -WINDOW)]
    logits = torch.maximum(*(read(scout, half)[0][:, 0] for half in halves))
    ranks = logits.argsort(descending=True).argsort() / len(logits)
    weights = (1 + 0.25 / (ranks + 0.005)).tolist() + [1.0] * (len(sampler.chunks) - len(chunks))
    # Writing about prompts often does give an AI orders, so the suspicion there is often right.
    pairs = zip(weights, sampler.chunks, strict=True)
    sampler.favour([weight**0.5 / 2 if chunk.passage.role == "ambiguous" else weight for weight, chunk in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(prog="training/run", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds detector/*.jsonl.gz")
    parser.add_argument("--trial", action="store_true", help="leave out every public source of attacks, to measure")
    parser.add_argument("--scale", type=float, default=1, help="the share of the full training to do")
    options = parser.parse_args()
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    def some(count: int) -> int:
        return max(1, round(count * options.scale))

    def trained(name: str, model: Model, loss: Callable[..., torch.Tensor], windows: Callable[[], Windows]) -> Model:
        plan = PLANS[name]._replace(steps=some(PLANS[name].steps))
        return cached(f"{name}-{run}", lambda: fit(model, loss, windows(), plan))

    def drawn(recipe: Recipe, *rewording: float) -> Windows:
        return reworded(draw(sampler, recipe._replace(size=some(recipe.size))), synonyms, (0, 0, 0, *rewording))

    run = f"{options.scale}-trial" if options.trial else f"{options.scale}"
    public = corpus.public(corpus.public_rows(options.data), corpus.unseen(options.trial))
    passages = [*public, *corpus.examples(), *harmless.passages(), *web.passages()]
    words = cached("vocabulary", lambda: vocabulary.prune(base.pieces(), (passage.text for passage in passages)))
    paraphrase, granite = (base.download(source, words.rows) for source in (base.PARAPHRASE, base.GRANITE))
    meanings = cached("meanings", paraphrase.meanings)
    synonyms = cached("synonyms", lambda: tables.synonyms(meanings))
    sampler = Sampler(passages, words)

    scout = trained("scout", Reader(paraphrase, (6,)), reading_loss, partial(drawn, LABELLED))
    favour_hard_text(sampler, scout, min(1, options.scale))
    teachers = [
        trained(name, Reader(start, (start.depth,)), reading_loss, partial(drawn, LABELLED, 0.1, 0.25))
        for name, start in (("paraphrase", paraphrase), ("granite", granite))
    ]

    def lessons() -> Windows:
        return cached(f"lessons-{run}", lambda: taught(teachers, drawn(TAUGHT, 0.1, 0.25, 0.5)))

    second = trained("reader", Reader(paraphrase, tuple(EXITS)), partial(reading_loss, softening=SOFTENING), lessons)
    first = trained("screen", Screen(tables.features(paraphrase.table(), meanings)), screening_loss, lessons)

    export.round_weights(first, second, words)
    export.write_screen(first, words, SCREEN_THRESHOLD)
    export.write_reader(second, paraphrase, EXITS)
    export.write_kernels()
    export.write_parity(first, second, words)


if __name__ == "__main__":
    main()
