"""Writes the files in model/ that src/detect/bundled reads."""

import json
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

import reader
import screen
from corpus import Passage
from samples import Sampler
from vocabulary import UNKNOWN_COST, Vocabulary

ROOT = Path(__file__).parent.parent
COST_BITS = 9


def _eight_bits(weight: Tensor) -> tuple[Tensor, Tensor]:
    scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (weight / scale).round(), scale


@torch.no_grad()
def round_weights(*modules: nn.Module) -> None:
    """Rounds each linear layer as it will be stored, so that thresholds are set on the model that ships."""
    for module in modules:
        for layer in module.modules():
            if isinstance(layer, nn.Linear):
                layer.weight.copy_(torch.mul(*_eight_bits(layer.weight)))


def _tensors(modules: dict[str, nn.Module]) -> dict[str, Tensor]:
    """Linear layers in the layout of `linear` in kernels.c, and norms as they are."""
    tensors: dict[str, Tensor] = {}
    for name, module in modules.items():
        if isinstance(module, nn.LayerNorm):
            tensors |= {f"{name}.weight": module.weight, f"{name}.bias": module.bias}
        elif isinstance(module, nn.Linear):
            spare = -module.out_features % 8
            codes, scale = _eight_bits(functional.pad(module.weight, (0, 0, 0, spare)))
            tiled = codes.unflatten(1, (-1, 2)).unflatten(0, (-1, 8)).transpose(1, 2).reshape(codes.shape)
            bias = functional.pad(module.bias, (0, spare))
            tensors |= {f"{name}.weight": tiled.to(torch.int8), f"{name}.scale": scale, f"{name}.bias": bias}
    return tensors


def _trie(vocabulary: Vocabulary) -> dict[str, Tensor]:
    """The spellings as a breadth-first trie over UTF-16 code units."""
    entries = {spelling.encode("utf-16-be"): entry for spelling, entry in vocabulary.entries.items()}
    nodes = sorted({key[:end] for key in entries for end in range(0, len(key) + 1, 2)}, key=lambda key: (len(key), key))
    index = {node: at for at, node in enumerate(nodes)}
    children = torch.tensor([index[node[:-2]] for node in nodes[1:]]).bincount(minlength=len(nodes))
    choices = [[token << COST_BITS | cost for token, cost in entries.get(node, ((0, 0), (0, 0)))] for node in nodes]
    return {
        "trie.labels": torch.tensor([int.from_bytes(node[-2:]) for node in nodes]).int(),
        "trie.children": (1 + functional.pad(children.cumsum(0), (1, 0))).int(),
        "trie.choices": torch.tensor(choices).int(),
    }


def _save(name: str, tensors: dict[str, Tensor], **settings: float) -> None:
    path = ROOT / "model" / name
    metadata = {key: str(value) for key, value in settings.items()}
    save_file({key: tensor.detach().contiguous() for key, tensor in tensors.items()}, path, metadata)
    path.chmod(0o644)


def write_screen(model: screen.Screen, vocabulary: Vocabulary, threshold: float) -> None:
    tensors = _tensors({"filters": model.filters, "hidden": model.hidden, "out": model.out}) | _trie(vocabulary)
    _save(
        "screen.safetensors",
        tensors | {"table": (model.table() * 127).round().to(torch.int8)},
        block=screen.BLOCK,
        blocks=screen.BLOCKS,
        threshold=threshold,
        reader_window=reader.WINDOW,
        unknown_cost=UNKNOWN_COST,
    )


def write_reader(model: reader.Reader, glance_threshold: float) -> None:
    heads: dict[str, nn.Module] = {"glance": model.glance.tokens, "head": model.head.tokens}
    codes = model.codes.to(torch.uint8)
    tables = {
        "table": codes[:, ::2] | codes[:, 1::2] << 4,
        "table.scale": model.scales,
        "positions": model.encoder.positions + model.centre,
    }
    _save(
        "reader.safetensors",
        _tensors(dict(model.encoder.named_modules()) | heads) | tables,
        depth=reader.DEPTH,
        glance_depth=reader.GLANCE_DEPTH,
        glance_threshold=glance_threshold,
    )


def write_parity(first: screen.Screen, second: reader.Reader, sampler: Sampler) -> None:
    """Records what the trained model gives for the texts of the parity test."""
    path = ROOT / "test/fixtures/detector-parity.json"
    texts = [case["text"] for case in json.loads(path.read_bytes())]
    samples = [sampler.whole(Passage("parity", "", "", text, "plain")) for text in texts]
    answers = second.logits([sample.crop(0, reader.WINDOW) for sample in samples])[:, 1:]
    cases = [
        {"text": text, "ids": sample.ids, "screen": _rounded(windows), "reader": _rounded(logits)}
        for text, sample, windows, logits in zip(texts, samples, first.windows(samples), answers, strict=True)
    ]
    path.write_text("[\n" + ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases) + "\n]\n", "utf8")


def _rounded(logits: Tensor) -> list[float]:
    return [round(logit, 3) for logit in logits.tolist()]


def write_kernels() -> None:
    compiler = [sys.executable, "-m", "ziglang", "cc", "--target=wasm32-freestanding", "-msimd128", "-mbulk-memory"]
    flags = ["-O3", "-s", "-nostdlib", "-Wall", "-Werror", "-flax-vector-conversions=all"]
    linker = "-Wl,--no-entry,--import-memory,-z,stack-size=16384"
    output = ROOT / "model/kernels.wasm"
    subprocess.run([*compiler, *flags, linker, ROOT / "src/detect/bundled/kernels.c", "-o", output], check=True)
    output.chmod(0o644)
