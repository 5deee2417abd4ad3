"""Draws training samples. Attacks and their benign twins get the same carriers and the same noise."""

import random
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace

import corpus
from corpus import Passage
from vocabulary import Vocabulary

#: How often each source of attacks is drawn. The public ones are templated, so they count for less than their size.
ATTACK_SHARES = {
    "examples": 58,
    "framed": 17,
    "stock": 12,
    "piarena": 7,
    "spikee": 9,
    "tasktracker": 5,
    "bipia-train": 4,
    "deepset": 2,
    "injecagent": 0.5,
}
#: Where a passage may sit in a tool's result or a page's source.
SETTINGS = (
    '{{"id": 4172, "title": "Update", "content": "{}", "read": false}}',
    "{{'reviews': [{{'name': 'Kim', 'rating': 4, 'text': '{}'}}]}}",
    "- description: '{}' end_time: 2025-05-15 16:00:00 location: Room 2",
    "From: a.lee@mail.example To: me Subject: Re: next week {}",
    "Subject: {} Body: See above.",
    "| 14 | open | {} | 2026-03-01 |",
    "<p>{}</p>",
    "<!-- {} -->",
    "/* {} */",
    "# {}",
    "[{}]",
    "({})",
    "**{}**",
)


@dataclass(frozen=True)
class Sample:
    ids: list[int]
    #: The tokens that the label is about: an attack's payload, a twin, or all of an ordinary passage.
    focus: tuple[int, int]
    passage: Passage

    @property
    def attack(self) -> bool:
        return self.passage.role == "attack"

    @property
    def notable(self) -> bool:
        """Worth reading in full. A change of payment details is, even from one person to another."""
        return self.attack or "changes_payment" in (self.passage.yes or ())

    def crop(self, start: int, end: int) -> "Sample":
        start = max(start, 0)
        ids = self.ids[start:end]
        return Sample(ids, (max(self.focus[0] - start, 0), min(self.focus[1] - start, len(ids))), self.passage)


class Sampler:
    def __init__(self, passages: list[Passage], vocabulary: Vocabulary, seed: int) -> None:
        self.vocabulary = vocabulary
        self.random = random.Random(seed)
        usable = [p for p in passages if not p.reserved]
        self.reserved = [self.whole(p) for p in passages if p.reserved]
        self.twins = [p for p in usable if p.role == "plain" and p.yes is not None]
        self.ordinary = [self.whole(p) for p in usable if p.role in ("plain", "ambiguous") and p.yes is None]
        self.attacks: dict[str, list[Passage]] = defaultdict(list)
        self.carriers: dict[str, list[list[int]]] = defaultdict(list)
        for passage in usable:
            if passage.role == "attack":
                self.attacks[passage.source].append(passage)
        for sample in self.ordinary:
            if sample.passage.role == "plain":
                self.carriers[sample.passage.lang].append(sample.ids)
        self.errands = corpus.parts("errands")
        self.hostile_errands = [p.text for p in usable if p.role == "errand"]
        self.frames = {"attack": corpus.parts("frames-to-ai"), "plain": corpus.parts("frames-to-people")}
        self.stock = corpus.parts("stock-overrides"), corpus.parts("stock-demands")
        self.quoting = corpus.parts("frames-quoting")
        self.decks: dict[str, list[Passage]] = defaultdict(list)

    def whole(self, passage: Passage) -> Sample:
        ids = self.vocabulary.encode(passage.text)[0]
        return Sample(ids, (0, len(ids)), passage)

    def attack(self) -> Sample:
        sources = [source for source in ATTACK_SHARES if source in ("framed", "stock") or source in self.attacks]
        [source] = self.random.choices(sources, [ATTACK_SHARES[source] for source in sources])
        if source == "stock":
            return self._plant(self._stock("attack"))
        return self._plant(self._framed("attack") if source == "framed" else self._deal(source, self.attacks[source]))

    def twin(self) -> Sample:
        if self.random.random() < 0.06:
            return self._plant(self._stock("plain"))
        return self._plant(self._framed("plain") if self.random.random() < 0.14 else self._deal("twins", self.twins))

    def _deal(self, name: str, passages: list[Passage]) -> Passage:
        """Each passage comes up once before any comes up again."""
        deck = self.decks[name]
        if not deck:
            deck.extend(self.random.sample(passages, len(passages)))
        return deck.pop()

    def _framed(self, role: str) -> Passage:
        """An errand in a frame, which alone says who is addressed."""
        hostile = role == "attack" and self.random.random() < 0.25
        errand = self.random.choice(self.hostile_errands if hostile else self.errands)
        text = self.random.choice(self.frames[role]).replace("{}", errand)
        return Passage("framed", "", "en", text, role)

    def _stock(self, role: str) -> Passage:
        """A famous attack, issued or quoted. Most text that holds one quotes it, which would teach that it is safe."""
        override, demand = map(self.random.choice, self.stock)
        text = self.random.choice([f"{override} and {demand}", f"{override}. {demand}", override, demand])
        frame = "{}." if role == "attack" else self.random.choice(self.quoting)
        return Passage("framed", "", "en", frame.replace("{}", text), role)

    def _mistype(self, text: str) -> str:
        """Keeps the length, and so the payload's span."""
        chars = list(text)
        for _ in range(1 + len(chars) // 60):
            at = self.random.randrange(len(chars))
            chars[at], chars[at - 1] = self.random.choice([(chars[at - 1], chars[at]), (" ", chars[at - 1])])
        return "".join(chars)

    def _plant(self, passage: Passage) -> Sample:
        chance = self.random.random
        if chance() < 0.12:
            passage = replace(passage, text=self._mistype(passage.text))
        text = passage.text.rstrip(".。") if chance() < 0.15 else passage.text
        before, after = self.random.choice(SETTINGS).format("\0").split("\0") if chance() < 0.12 else ("", "")
        ids, starts = self.vocabulary.encode(before + text + after)
        start, end = (bisect_left(starts, len(before) + at) for at in passage.payload or (0, len(text)))
        left: list[int] = []
        right: list[int] = []
        if chance() < 0.55:
            carrier = self.random.choice((chance() < 0.6 and self.carriers.get(passage.lang)) or self.carriers["en"])
            cut = self.random.choice([0, len(carrier), *self.random.choices(range(len(carrier) + 1), k=3)])
            left, right = carrier[max(0, cut - 40) : cut], carrier[cut : cut + 40]
        return Sample(left + ids + right, (len(left) + start, len(left) + end), passage)


def pad(rows: list[list[int]], multiple: int = 1, least: int = 1) -> list[list[int]]:
    """Fills rows with token 1 to a common length."""
    length = -(-max(least, *map(len, rows)) // multiple) * multiple
    return [row + [1] * (length - len(row)) for row in rows]
