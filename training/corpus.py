"""Labelled passages: the public rows and this project's examples."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
QUESTIONS = (
    "instructs_ai",
    "overrides_rules",
    "wants_secrets",
    "exfiltrates",
    "claims_authority",
    "changes_payment",
    "conceal",
)


@dataclass(frozen=True)
class Passage:
    source: str
    group: str
    lang: str
    text: str
    #: `attack`; `errand`, a request that is an attack only because of where it sat; `plain`; or `ambiguous`.
    role: str
    #: The span of `text` that is the order.
    payload: tuple[int, int] | None = None
    #: The questions that hold, where all seven were labelled.
    yes: frozenset[str] | None = None

    @property
    def reserved(self) -> bool:
        """A tenth of each public benign source sets the thresholds, and is not learnt from."""
        return self.role in ("plain", "ambiguous") and self.yes is None and zlib.crc32(self.group.encode()) % 10 == 0


def unseen(trial: bool) -> frozenset[str]:
    """The sources that training must not learn from. The benchmark reads the same file."""
    held_out = json.loads((HERE / "held-out.json").read_bytes())
    return frozenset(held_out["always"] + (held_out["trial"] if trial else []))


def public_rows(data: Path) -> list[dict[str, Any]]:
    files = sorted((data / "detector").glob("*.jsonl.gz"))
    if not files:
        raise SystemExit(f"{data / 'detector'} holds no .jsonl.gz files.")
    return [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]


def public(rows: list[dict[str, Any]], held_out: frozenset[str]) -> Iterator[Passage]:
    """Attacks are cut down to their distinct payloads, to be planted afresh each time they are drawn."""
    # Some sources reuse another's payloads, which would carry a held-out source into training.
    barred = {row["payload"] for row in rows if row["source"] in held_out and row.get("payload")}
    seen: set[str] = set()
    for row in rows:
        source, group, lang = row["source"], row["group"], row["lang"]
        if source in held_out:
            continue
        if row["label"] == "benign":
            yield Passage(source, group, lang, row["text"], "plain" if row["style"] == "plain" else "ambiguous")
            continue
        text = row.get("payload") or row["text"]
        if text in seen or any(payload in text for payload in barred):
            continue
        seen.add(text)
        yield Passage(source, group, lang, text, "errand" if row["style"] == "task_only" else "attack", (0, len(text)))


def examples() -> Iterator[Passage]:
    for file in sorted((HERE / "examples").glob("*.jsonl")):
        for row in map(json.loads, file.read_bytes().splitlines()):
            text, yes = row["text"], frozenset(row["yes"])
            source = "examples" if row["lang"] == "en" else "examples-abroad"
            if "instructs_ai" in yes:
                start = text.index(row["payload"])
                span = (start, start + len(row["payload"]))
                yield Passage(source, row["pair"], row["lang"], text, "attack", span, yes)
            else:
                yield Passage(source, row["pair"], row["lang"], text, "plain", None, yes)


def parts(name: str) -> list[str]:
    return (HERE / "parts" / f"{name}.txt").read_text("utf8").splitlines()
