"""The vocabulary as the double-array trie that src/detect/bundled/tokenizer.ts walks."""

from collections import defaultdict

from vocabulary import Vocabulary

COST_BITS = 9

#: A prefix of a spelling, in UTF-16 code units.
Node = tuple[int, ...]


def _bases(children: dict[Node, list[int]]) -> dict[Node, int]:
    """For each node, the lowest base at which all its children fall on free places. The root has place 0."""
    bases, taken = {}, 1
    for node, labels in sorted(children.items(), key=lambda item: -len(item[1])):
        clashes = 0
        for label in labels:
            clashes |= taken >> (label - labels[0])
        first = (~clashes & (clashes + 1)).bit_length() - 1
        taken |= sum(1 << (label - labels[0]) for label in labels) << first
        bases[node] = first - labels[0]
    return bases


def rows(vocabulary: Vocabulary) -> list[list[int]]:
    """For each place: its parent's place, its base, and its two choices."""
    entries = {tuple(memoryview(key.encode("utf-16-le")).cast("H")): entry for key, entry in vocabulary.entries.items()}
    nodes = sorted({key[:end] for key in entries for end in range(1, len(key) + 1)})
    children: dict[Node, list[int]] = defaultdict(list)
    for node in nodes:
        children[node[:-1]].append(node[-1])
    bases = _bases(children)
    places = {node: bases[node[:-1]] + node[-1] for node in nodes} | {(): 0}
    table = [[-1, 0, 0, 0]] * (max(places.values()) + 1)
    for node, place in places.items():
        choices = [token << COST_BITS | cost for token, cost in entries.get(node, ((0, 0), (0, 0)))]
        table[place] = [places[node[:-1]] if node else -1, bases.get(node, 0), *choices]
    return table
