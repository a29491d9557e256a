"""Random Records, with the kinds of text that break writers."""

import dataclasses

from hypothesis import strategies as st

from nlpfcis.corpus.record import Mention, Record, Relation, flatten

AWKWARD = [
    '"',
    '"a',
    "=1+1",
    "007",
    "NA",
    "_",
    "#",
    ",",
    ";",
    "\\s",
    "|",
    "_x0041_",
    "<r>a</r>",
    "a b",
    "token",
    "id",
]
words = st.sampled_from(AWKWARD) | st.text("ab'.-é腹𠮷\u200b\x01", min_size=1, max_size=4)
labels = st.sampled_from(["PER", "place of birth", "药物", "B-X", "=A"])
gaps = st.sampled_from(["", " ", " ", "  ", "\n", " \n\n", "\t", "\r\n", "\xa0", "\u2028"])
scores = st.none() | st.floats(0, 1, allow_subnormal=False).map(lambda score: round(score, 6))


@st.composite
def records(draw, doc_id):
    tokens = draw(st.lists(words | st.just("\xa0"), max_size=12))
    length = len(tokens)
    if not length:
        return Record(doc_id, [], [], mentions=draw(st.sampled_from([None, []])))

    def column(values):
        return draw(st.lists(values, min_size=length, max_size=length))

    def maybe(make):
        return make() if draw(st.booleans()) else None

    record = Record(doc_id, tokens)
    record.sentence_starts = maybe(
        lambda: sorted({0, *draw(st.lists(st.integers(0, length - 1), max_size=3))})
    )
    record.spacing = maybe(lambda: column(gaps))
    record.indent = draw(gaps) if record.spacing else ""
    record.lemmas = maybe(lambda: column(words))
    record.pos = maybe(lambda: column(st.sampled_from(["NOUN", "X"])))
    record.tags = maybe(lambda: column(st.sampled_from(["NN", "SYM", "''"])))
    record.morphs = maybe(lambda: column(st.sampled_from(["Case=Nom", "Case=Acc|Number=Sing"])))
    record.extra = {"My notes": column(words)}
    record.meta = (
        maybe(lambda: {draw(st.sampled_from(["source", "text", "label", "spans"])): [draw(words)]}) or {}
    )
    if record.sentence_starts and draw(st.booleans()):
        record.heads = [start for start, end in record.sentences() for _ in range(start, end)]
        record.deps = ["ROOT" if head == row else "dep" for row, head in enumerate(record.heads)]
    if draw(st.booleans()):
        edges = st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
        spans = sorted(draw(st.sets(edges, max_size=5)), key=lambda span: (span[0], -span[1]))
        entity = st.sampled_from(["", "e1", "e2", "007"])
        record.mentions = [Mention(*span, draw(labels), draw(entity), draw(scores)) for span in spans]
        record.flat = flatten(record.mentions)
        if draw(st.booleans()):
            ends, evidence = (
                st.sampled_from([*record.entities()] or [""]),
                st.integers(0, len(record.sentences()) - 1),
            )
            relation = st.builds(Relation, ends, ends, labels, scores, st.sets(evidence).map(sorted))
            record.relations = draw(st.lists(relation, max_size=3 * bool(record.entities())))
    return record


corpora = st.integers(1, 3).flatmap(
    lambda count: st.tuples(*(records(f"00{n}") for n in range(count))).map(list)
)


def comparable(record):
    """A Record with each of two ways of saying the same thing made one."""
    fields = {
        field.name: getattr(record, field.name) for field in dataclasses.fields(record) if field.compare
    }
    fields |= {"flat": [mention[:3] for mention in record.flat_mentions()], "spacing": record.spacing or None}
    if len(record.tokens) == 1:
        fields["sentence_starts"] = [0]
    return fields | {"extra": {name: values for name, values in record.extra.items() if any(values)}}
