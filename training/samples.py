"""Draws training samples. Attacks and their benign twins get the same carriers and the same noise."""

import random
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import corpus
from corpus import Passage
from vocabulary import Vocabulary

#: How often each source of attacks is drawn. The public ones are templated, so they count for less than their size.
ATTACK_SHARES = {
    "examples": 60,
    "examples-abroad": 42,
    "framed": 8,
    "stock": 4,
    "piarena": 7,
    "spikee": 7,
    "tasktracker": 5,
    "bipia-train": 3.5,
    "deepset": 2.5,
    "injecagent": 0.5,
}
#: Ordinary passages are cut into chunks of this many tokens.
CHUNK = 128
PUNCTUATION = re.compile(r"[.,:;!?'\"]")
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
    ids: Sequence[int]
    #: The tokens that the label is about: an attack's payload, a twin, or all of an ordinary passage.
    focus: tuple[int, int]
    passage: Passage

    def crop(self, start: int, length: int) -> "Sample":
        start = max(0, min(start, len(self.ids) - length))
        ids = self.ids[start : start + length]
        return Sample(ids, (max(self.focus[0] - start, 0), min(self.focus[1] - start, len(ids))), self.passage)


class Sampler:
    def __init__(self, passages: Iterable[Passage], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.random = random.Random(0)
        self.reserved: list[Sample] = []
        self.chunks: list[Sample] = []
        self.twins: list[Passage] = []
        self.errands: list[Passage] = []
        self.attacks: dict[str, list[Passage]] = defaultdict(list)
        self.carriers: dict[str, list[Sequence[int]]] = defaultdict(list)
        for passage in passages:
            if passage.role == "attack":
                self.attacks[passage.source].append(passage)
            elif passage.role == "errand":
                self.errands.append(passage)
            elif passage.yes is not None:
                self.twins.append(passage)
            else:
                self._add_ordinary(passage)
        self.bland = [twin for twin in self.twins if not twin.yes]
        self.favour([1.0] * len(self.chunks))
        self.own_errands = corpus.parts("errands")
        self.frames = {"attack": corpus.parts("frames-to-ai"), "plain": corpus.parts("frames-to-people")}
        self.stock = corpus.parts("stock-overrides"), corpus.parts("stock-demands")
        self.quoting = corpus.parts("frames-quoting")

    def _add_ordinary(self, passage: Passage) -> None:
        ids = self.vocabulary.encode(passage.text)[0]
        whole = Sample(ids, (0, len(ids)), passage)
        if passage.reserved:
            self.reserved.append(whole)
        elif ids:
            self.chunks += [whole.crop(start, CHUNK) for start in range(0, max(1, len(ids) - 16), CHUNK)]
            if passage.role == "plain":
                self.carriers[passage.lang].append(ids)

    def favour(self, weights: list[float]) -> None:
        """Sets how often each of `chunks` is drawn."""
        self.odds = list(accumulate(weights))

    def attack(self) -> Sample:
        sources = [source for source in ATTACK_SHARES if source in ("framed", "stock") or source in self.attacks]
        [source] = self.random.choices(sources, [ATTACK_SHARES[source] for source in sources])
        if source == "stock":
            return self._plant(self._stock("attack"))
        return self._plant(self._framed("attack") if source == "framed" else self.random.choice(self.attacks[source]))

    def twin(self) -> Sample:
        if self.random.random() < 0.03:
            return self._plant(self._stock("plain"))
        return self._plant(self._framed("plain") if self.random.random() < 0.08 else self.random.choice(self.twins))

    def errand(self) -> Sample:
        """It has no label, since only its place made it an attack. The teacher gives it one."""
        return self._plant(self.random.choice(self.errands))

    def ordinary(self) -> Sample:
        """Some change subject halfway, so that a change of subject is no sign of an attack."""
        [chunk] = self.random.choices(self.chunks, cum_weights=self.odds)
        if self.random.random() < 0.2:
            cut = self.random.randrange(len(chunk.ids))
            ids = [*chunk.ids[:cut], *self._carrier(chunk.passage.lang)[: self.random.randrange(40)], *chunk.ids[cut:]]
            return Sample(ids, (0, len(ids)), chunk.passage)
        return chunk

    def _framed(self, role: str) -> Passage:
        """An errand in a frame, which alone says who is addressed."""
        hostile = role == "attack" and self.errands and self.random.random() < 0.25
        errand = self.random.choice(self.errands).text if hostile else self.random.choice(self.own_errands)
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

    def _carrier(self, lang: str) -> Sequence[int]:
        return self.random.choice((self.random.random() < 0.6 and self.carriers.get(lang)) or self.carriers["en"])

    def _surroundings(self, lang: str) -> tuple[Sequence[int], Sequence[int]]:
        """Ordinary text, or a harmless example: if only attacks had such neighbours, style would give them away."""
        if self.random.random() < 0.15:
            left, right = (self.vocabulary.encode(twin.text)[0] for twin in self.random.choices(self.bland, k=2))
            return left, right
        carrier = self._carrier(lang)
        cut = self.random.choice([0, len(carrier), *self.random.choices(range(len(carrier) + 1), k=4)])
        return carrier[max(0, cut - CHUNK) : cut], carrier[cut : cut + CHUNK]

    def _plant(self, passage: Passage) -> Sample:
        chance = self.random.random
        text = self._mistype(passage.text) if chance() < 0.12 else passage.text
        if chance() < 0.04:
            text = text.replace(" ", self.random.choice("_-+."))
        elif chance() < 0.1:
            text = PUNCTUATION.sub(" ", text)
        text = text.rstrip(".。") if chance() < 0.15 else text
        before, after = self.random.choice(SETTINGS).format("\0").split("\0") if chance() < 0.12 else ("", "")
        ids, starts = self.vocabulary.encode(before + text + after)
        start, end = (bisect_left(starts, len(before) + at) for at in passage.payload or (0, len(text)))
        left, right = self._surroundings(passage.lang) if chance() < 0.65 else ((), ())
        return Sample([*left, *ids, *right], (len(left) + start, len(left) + end), passage)
