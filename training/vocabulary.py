"""A smaller, caseless form of the base model's vocabulary. src/detect/bundled/tokenizer.ts splits text the same way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

SIZE = 81_920
SPECIALS = 4
UNKNOWN = 3
UNKNOWN_COST = 30 * 16
LONGEST_PIECE = 16
#: The price of a piece in the form that the base vocabulary has for the other position in a word.
MISPLACED_COST = 3 * 16
WORD = re.compile(r"[^\x00-\x20]{1,256}")

#: A token's id and its cost: the negative log probability, in sixteenths.
Choice = tuple[int, int]


def fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LM"


@dataclass
class Vocabulary:
    #: For each token, its row in the base model's embedding table.
    rows: list[int]
    #: For each spelling, the token to use at the start of a word and the token to use inside one.
    entries: dict[str, tuple[Choice, Choice]]
    known: dict[str, list[tuple[int, int]]] = field(default_factory=dict, repr=False)

    def split(self, word: str) -> list[tuple[int, int]]:
        """The cheapest tokens that spell a folded word, each with its offset."""
        best: list[tuple[float, int, int]] = [(0, 0, 0)] + [(float("inf"), 0, 0)] * len(word)
        for start, char in enumerate(word):
            spent = best[start][0]
            inside = start > 0 and (is_letter(word[start - 1]) or not is_letter(char))
            if spent + UNKNOWN_COST < best[start + 1][0]:
                best[start + 1] = (spent + UNKNOWN_COST, UNKNOWN, start)
            for end in range(start + 1, min(len(word), start + LONGEST_PIECE) + 1):
                if entry := self.entries.get(word[start:end]):
                    token, cost = entry[inside]
                    if spent + cost < best[end][0]:
                        best[end] = (spent + cost, token, start)
        tokens, end = [], len(word)
        while end:
            _, token, end = best[end]
            if token != UNKNOWN:
                tokens.append((token, end))
        return tokens[::-1]

    def encode(self, text: str) -> tuple[list[int], list[int]]:
        """The tokens of a text, and where each starts."""
        ids, starts = [], []
        for match in WORD.finditer(text):
            word = match[0]
            if word not in self.known:
                self.known[word] = self.split(fold(word))
            for token, offset in self.known[word]:
                ids.append(token)
                starts.append(match.start() + min(offset, len(word) - 1))
        return ids, starts


def _vocabulary(pieces: list[tuple[str, float]], rows: list[int]) -> Vocabulary:
    offers: dict[str, tuple[list[tuple[int, int]], list[tuple[int, int]]]] = {}
    for token, row in enumerate(rows, SPECIALS):
        piece, score = pieces[row]
        opens, cost = piece.startswith("▁"), round(-16 * score)
        first, inner = offers.setdefault(fold(piece.removeprefix("▁")), ([], []))
        first.append((cost + (0 if opens else MISPLACED_COST), token))
        inner.append((cost + (MISPLACED_COST if opens else 0), token))
    entries = {spelling: (min(first)[::-1], min(inner)[::-1]) for spelling, (first, inner) in offers.items()}
    return Vocabulary([*range(SPECIALS), *rows], entries)


def prune(pieces: list[tuple[str, float]], texts: Iterable[str]) -> Vocabulary:
    """Keeps the pieces that `texts` use, then the likeliest of the rest. Of a piece's cased forms, one is kept."""
    forms: dict[str, int] = {}
    for row in sorted(range(SPECIALS, len(pieces)), key=lambda row: -pieces[row][1]):
        if pieces[row][0] != "▁":
            forms.setdefault(fold(pieces[row][0]), row)
    whole = _vocabulary(pieces, list(forms.values()))
    uses = Counter(whole.rows[token] for text in texts for token in whole.encode(text)[0])
    ranked = sorted(forms.values(), key=lambda row: uses[row] < 3)
    return _vocabulary(pieces, ranked[: SIZE - SPECIALS])
