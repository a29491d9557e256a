"""Functions and comments as numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...layers.vocabulary import PAD, Vocabulary, commonest
from .views import MARKS, Statement
from .words import code_words, comment_words, join_comment, usual_spellings

Ids = NDArray[np.int32]


class Features(NamedTuple):
    """words and lengths: for each view, its words' ids end to end, and how many each statement has.

    copies: for the first view's words, the ids that they are copied as; `extra` spells those not known.
    """

    words: list[Ids]
    lengths: list[Ids]
    copies: Ids
    extra: list[str]


def choose_words(pairs: Sequence[tuple[str, str]], code_size: int, comment_size: int) -> dict[str, Any]:
    """What a `Lexicon` is made from: the words that most of these functions and summaries have."""
    in_code = Counter(word for code, _ in pairs for word in dict.fromkeys(code_words(code)))
    in_comments = Counter(word for _, summary in pairs for word in dict.fromkeys(comment_words(summary)))
    return {
        "code": [*MARKS, *commonest(in_code, code_size)],
        "comments": commonest(in_comments, comment_size),
        "spellings": usual_spellings(summary for _, summary in pairs),
    }


class Lexicon:
    """Turns code and comments into ids, and ids into a comment."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self.saved = saved
        self.code = Vocabulary(saved["code"])
        self.comments = Vocabulary(saved["comments"])

    def features(self, views: Sequence[list[Statement]]) -> Features:
        words = [[word for statement in view for word in statement.words] for view in views]
        # Operators and marks of structure have no place in a comment.
        copyable = [word for word in dict.fromkeys(words[0]) if word.isidentifier() or word.isdigit()]
        extra = self.comments.extra(copyable)
        copied_as = dict(zip(copyable, self.comments.encode(copyable, extra), strict=True))
        return Features(
            [np.array(self.code.encode(view), dtype=np.int32) for view in words],
            [np.array([len(statement.words) for statement in view], dtype=np.int32) for view in views],
            np.array([copied_as.get(word, PAD) for word in words[0]], dtype=np.int32),
            extra,
        )

    def target(self, summary: str, extra: Sequence[str]) -> list[int]:
        return self.comments.encode(comment_words(summary), extra)

    def comment(self, ids: list[int], function: Features) -> str:
        return join_comment(self.comments.decode(ids, function.extra), self.saved["spellings"])
