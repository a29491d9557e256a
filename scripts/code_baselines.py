"""Two ways to comment a function without a network."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from nlpfcis.components.code_summarizer.words import code_words, name_parts

Pairs = Sequence[tuple[str, str]]
Writer = Callable[[Sequence[str]], list[str]]

# A fixed sentence takes one choice from each line.
CHOICES = [
    ["", "Return", "Returns", "Get", "Return the", "Returns the", "Return a", "Return a list of", "The",
     "Check if the", "Return True if the", "Returns a list of the", "This is used to", "Helper function to"],
    ["{name}", "{verb} the {rest}", "{verb} a {rest}", "{rest}", "{verb}s the {rest}"],
    ["", "of the", "for the", "from the", "to the", "in the", "of a", "for the given", "for a given",
     "of the given", "for this", "in the current"],
    ["", "object", "file", "data", "value", "name", "function", "string"],
    ["", "to the", "in the given", "as a string", "from the given", "and return a list of", "if it is a",
     "that can be used to", "and return the result"],
    [".", ""],
]  # fmt: skip


def in_sentence(sentence: str) -> Writer:
    def write(code: str) -> str:
        (name, *_) = re.findall(r"(?m)^\s*(?:async\s+)?def\s+(\w+)", code)
        verb, *rest = parts = name_parts(name) or [name]
        return sentence.format(name=" ".join(parts), verb=verb, rest=" ".join(rest))

    return lambda codes: [write(code) for code in codes]


def best_sentence(pairs: Pairs, score: Callable[[list[str], list[str]], float]) -> str:
    """Changes one choice at a time for as long as the score rises."""
    codes, references = map(list, zip(*pairs, strict=True))
    scores: dict[str, float] = {}

    def spelled(chosen: list[str]) -> str:
        return " ".join(filter(None, chosen[:-1])) + chosen[-1]

    def scored(chosen: list[str]) -> float:
        if (sentence := spelled(chosen)) not in scores:
            scores[sentence] = score(in_sentence(sentence)(codes), references)
        return scores[sentence]

    best, before = ["Return the", "{name}", "of the", "", "", "."], None
    while best != before:
        before = best
        for slot, choices in enumerate(CHOICES):
            best = max([best, *([*best[:slot], choice, *best[slot + 1 :]] for choice in choices)], key=scored)
    return spelled(best)


def nearest_by_tfidf(train: Pairs) -> Writer:
    """The summary of the training function with the highest cosine."""
    counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for index, (code, _) in enumerate(train):
        for word, count in Counter(code_words(code)).items():
            counts[word][index] = count
    postings = {}
    squares = np.zeros(len(train))
    for word, own in counts.items():
        rows, rarity = np.array(list(own)), np.log(len(train) / len(own))
        weights = (1 + np.log(list(own.values()))) * rarity
        squares[rows] += weights**2
        postings[word] = rows, weights * rarity
    norms = np.sqrt(squares).clip(min=1e-9)

    def write(code: str) -> str:
        products = np.zeros(len(train))
        for word, count in Counter(code_words(code)).items():
            if word in postings:
                rows, weights = postings[word]
                products[rows] += weights * (1 + np.log(count))
        return train[int((products / norms).argmax())][1]

    return lambda codes: [write(code) for code in codes]
