"""Writes the files in model/ that src/detect/bundled reads."""

import json
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

import screen
import trie
from base import Base
from reader import WINDOW, Reader
from rounding import to_eight_bits
from vocabulary import UNKNOWN_COST, Vocabulary
from windows import framed

ROOT = Path(__file__).parent.parent


@torch.no_grad()
def round_weights(first: screen.Screen, second: Reader, vocabulary: Vocabulary) -> None:
    """Rounds both stages as they will be stored, so that thresholds are set on what ships."""
    first.table = nn.Embedding.from_pretrained((first.table(torch.arange(len(vocabulary.rows))) * 127).round() / 127)
    for layer in (*first.modules(), *second.modules()):
        if isinstance(layer, nn.Linear):
            layer.weight.copy_(torch.mul(*to_eight_bits(layer.weight)))


def _tensors(modules: dict[str, nn.Module]) -> dict[str, Tensor]:
    """Linear layers in the layout of `linear` in kernels.c, and norms as they are."""
    tensors: dict[str, Tensor] = {}
    for name, module in modules.items():
        if isinstance(module, nn.LayerNorm):
            tensors |= {f"{name}.weight": module.weight, f"{name}.bias": module.bias}
        elif isinstance(module, nn.Linear):
            spare = -module.out_features % 8
            codes, scale = to_eight_bits(functional.pad(module.weight, (0, 0, 0, spare)))
            tiled = codes.unflatten(1, (-1, 2)).unflatten(0, (-1, 8)).transpose(1, 2).reshape(codes.shape)
            bias = functional.pad(module.bias, (0, spare))
            tensors |= {f"{name}.weight": tiled, f"{name}.scale": scale, f"{name}.bias": bias}
    return tensors


def _save(name: str, tensors: dict[str, Tensor], settings: dict[str, float]) -> None:
    path = ROOT / "model" / name
    metadata = {key: str(value) for key, value in settings.items()}
    save_file({key: tensor.detach().contiguous().cpu() for key, tensor in tensors.items()}, path, metadata)
    path.chmod(0o644)


def write_screen(model: screen.Screen, vocabulary: Vocabulary, threshold: float) -> None:
    tables = {
        "table": (model.table.weight * 127).round().to(torch.int8),
        "trie": torch.tensor(trie.rows(vocabulary), dtype=torch.int32),
    }
    settings = {"block": screen.BLOCK, "blocks": screen.BLOCKS, "reader_window": WINDOW, "unknown_cost": UNKNOWN_COST}
    _save("screen.safetensors", _tensors(dict(model.named_children())) | tables, settings | {"threshold": threshold})


def write_reader(model: Reader, base: Base, exits: dict[int, float]) -> None:
    """`exits` has, for the depth of each head, the logit under which a window is dropped there."""
    tables = {"table": base.codes, "table.scale": base.scales, "positions": model.encoder.positions[: WINDOW + 2]}
    layers = _tensors(dict(model.encoder.named_modules()) | dict(model.heads.named_modules(prefix="heads")))
    settings = {f"heads.{depth}": least for depth, least in exits.items()}
    _save("reader.safetensors", layers | tables, settings | {"depth": len(model.encoder.layers)})


@torch.no_grad()
def write_parity(first: screen.Screen, second: Reader, vocabulary: Vocabulary) -> None:
    """Records what the trained model gives for the texts of the parity test."""
    path = ROOT / "test/fixtures/detector-parity.json"
    cases = []
    for text in (case["text"] for case in json.loads(path.read_bytes())):
        ids = vocabulary.encode(text)[0]
        answers, _ = second(framed([ids[:WINDOW]], WINDOW))[-1]
        logits = {"screen": first.along(ids), "reader": answers[0]}
        rounded = {stage: [round(logit, 3) for logit in row.tolist()] for stage, row in logits.items()}
        cases.append(json.dumps({"text": text, "ids": ids, **rounded}, ensure_ascii=False))
    path.write_text("[\n" + ",\n".join(cases) + "\n]\n", "utf8")


def write_kernels() -> None:
    compiler = [sys.executable, "-m", "ziglang", "cc", "--target=wasm32-freestanding", "-msimd128", "-mbulk-memory"]
    flags = ["-O3", "-s", "-nostdlib", "-Wall", "-Werror", "-flax-vector-conversions=all"]
    linker = "-Wl,--no-entry,--import-memory,-z,stack-size=16384"
    output = ROOT / "model/kernels.wasm"
    subprocess.run([*compiler, *flags, linker, ROOT / "src/detect/bundled/kernels.c", "-o", output], check=True)
    output.chmod(0o644)
