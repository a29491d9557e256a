"""Scoring a pipeline, or predictions in files, against labelled files."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import (
    COREFERENCE,
    get_mentions,
    get_relations,
    set_known_labels,
    set_mentions,
    set_relations,
)
from ..annotations.layers import Layer
from ..components.scorers import score_coref, score_mentions, score_relations
from ..corpus.errors import CorpusError, warn
from ..corpus.record import Record
from .corpus import Given, annotated_labels, to_example, with_spans

_SCORERS = {"mentions": score_mentions, "entities": score_coref, "relations": score_relations}
_TOKEN_SCORES = {
    "TAG": ["tag_acc"],
    "POS": ["pos_acc"],
    "MORPH": ["morph_acc"],
    "LEMMA": ["lemma_acc"],
    "DEP": ["dep_uas", "dep_las"],
}
_COVERED = {"doc.ents", "doc.spans", "doc._.relations", "token.is_sent_start"} | {
    f"token.{attribute.lower()}" for attribute in _TOKEN_SCORES
}
_GIVEN_ATTRIBUTES = {"pos": ("TAG", "POS"), "lemmas": ("LEMMA",)}


def check_gold(gold: Sequence[Record], given: Collection[Given], name: str) -> None:
    if not any(record.tokens for record in gold):
        raise CorpusError(f"{name} holds no text.")
    has = {
        "lemmas": any(record.lemmas for record in gold),
        "pos": any(record.pos or record.tags for record in gold),
        "mentions": any(record.all_mentions() for record in gold),
        "entities": any(record.entities() for record in gold),
    }
    if lacking := [layer for layer in given if not has.get(layer, True)]:
        raise CorpusError(f"{name} has no {lacking[0]} to give. Leave that out of --given.")
    if not any(has.values()) and not any(record.meta or record.deps or record.extra for record in gold):
        raise CorpusError(f"{name} has no labels to score against.")


def check_training(gold: Sequence[Record], training: Sequence[Record]) -> None:
    ours, theirs = ({r.label for record in side for r in record.relations or ()} for side in (gold, training))
    if ours and ours.isdisjoint(theirs):
        raise CorpusError(
            "The --train data has none of the gold data's relation labels, so Ign F1 would leave nothing "
            "out. Give the training data with the same labels."
        )


def predict(nlp: Language, gold: Iterable[Record], given: Collection[Given]) -> Iterator[Example]:
    """The pipeline's output on the gold tokens and the given layers."""
    examples = (to_example(record, nlp.vocab, given, None) for record in gold)
    has_mentions = "mentions" in given or "entities" in given
    # spaCy's own components would add to the mentions that are given.
    idle = [name for name in nlp.pipe_names if has_mentions and "doc.ents" in nlp.get_pipe_meta(name).assigns]
    pairs = ((example.predicted, example.reference) for example in examples)
    for doc, reference in nlp.pipe(pairs, as_tuples=True, disable=idle):
        yield Example(doc, reference)


def pair(
    gold: Sequence[Record], predicted: Iterable[Record], vocab: Vocab, given: Collection[Given]
) -> Iterator[Example]:
    """Each gold document with the prediction that has its text, whatever their order and tokens."""
    waiting: dict[str, dict[str, list[Record]]] = defaultdict(dict)
    for record in predicted:
        waiting[_text(record)].setdefault(record.id, []).append(record)
    missing = []
    for record in gold:
        if not (by_id := waiting[_text(record)]):
            missing.append(record)
            continue
        name = record.id if record.id in by_id else next(iter(by_id))
        doc = with_spans(by_id[name].pop(0), vocab)
        if not by_id[name]:
            del by_id[name]
        # What comes from a file counts as given, and would not be scored.
        if "entities" not in given and (mentions := get_mentions(doc)) is not None:
            set_mentions(doc, mentions, given=False)
        set_relations(doc, get_relations(doc), given=False)
        yield Example(doc, with_spans(record, vocab))
    if missing:
        start = " ".join(missing[0].tokens[:8])
        raise CorpusError(
            f"{len(missing):,} of the {len(gold):,} gold documents have no prediction with the same text. "
            f"The first is {missing[0].id!r} ({start!r}). Predict from the gold files, so that the documents "
            "begin and end alike."
        )
    if spare := sum(len(records) for by_id in waiting.values() for records in by_id.values()):
        warn(None, f"{spare:,} predicted documents are not among the gold ones, and are not scored.")


def choose_labels(examples: Sequence[Example], known: set[str], *, only_known: bool) -> None:
    """Have the scorers count every predicted label, or only the known ones."""
    strange: Counter[str] = Counter()
    for read in (get_mentions, get_relations):
        for example in examples:
            if read(example.reference) is not None:
                strange.update(
                    item.label for item in read(example.predicted) or () if item.label not in known
                )
    if strange:
        names = ", ".join(label for label, _ in strange.most_common(8)) + ", ..." * (len(strange) > 8)
        fate = "are left out" if only_known else "count as false hits; --known-labels leaves them out"
        warn(
            None,
            f"{strange.total():,} predictions have labels that the gold data lacks ({names}). They {fate}.",
        )
    for example in examples:
        set_known_labels(example.reference, known if only_known else known.union(strange))


def known_in(gold: Iterable[Record], training: Iterable[Record]) -> set[str]:
    """Coreference in the training files says nothing of the gold ones."""
    return annotated_labels(gold) | (annotated_labels(training) - {COREFERENCE})


def scored_layers(examples: Sequence[Example], given: Collection[Given]) -> list[Layer]:
    """Those that the predictions have and were not given."""
    mentions = [get_mentions(example.predicted) for example in examples]
    has: dict[Layer, bool] = {
        "mentions": any(own is not None for own in mentions) and not {"mentions", "entities"} & set(given),
        "entities": any(m.entity for own in mentions for m in own or ()) and "entities" not in given,
        "relations": any(get_relations(example.predicted) is not None for example in examples),
    }
    return [layer for layer, is_there in has.items() if is_there]


def score(examples: Sequence[Example], given: Collection[Given], nlp: Language | None) -> dict[str, Any]:
    """Scores for each layer that both sides have. Those of other kinds come from the pipeline's scorers."""
    scores = _own_scores(examples, nlp) if nlp else {}
    layers = scored_layers(examples, given)
    if "relations" in layers and all(get_mentions(example.predicted) is None for example in examples):
        raise CorpusError(
            "This pipeline finds no mentions of its own. Add --given entities or --given mentions."
        )
    for layer in layers:
        scores |= _SCORERS[layer](examples)
    skipped = {attribute for layer in given for attribute in _GIVEN_ATTRIBUTES.get(layer, ())}
    for attribute, names in _TOKEN_SCORES.items():
        if attribute in skipped:
            scores |= dict.fromkeys(names)
        elif _both_have(examples, attribute):
            figures = _token_scores(examples, attribute)
            scores |= {name: figures[name] for name in names}
    if "sentences" not in given and _both_have(examples, "SENT_START"):
        parted = [example for example in examples if example.reference.has_annotation("SENT_START")]
        scores |= Scorer.score_spans(
            parted, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
        )
    return {name: value for name, value in scores.items() if value is not None}


def _own_scores(examples: Sequence[Example], nlp: Language) -> dict[str, Any]:
    """From the components that set none of the layers above, such as text classifiers."""
    scores: dict[str, Any] = {}
    for name, pipe in nlp.pipeline:
        assigns = nlp.get_pipe_meta(name).assigns
        lacks_gold = "doc.cats" in assigns and not any(example.reference.cats for example in examples)
        if hasattr(pipe, "score") and _COVERED.isdisjoint(assigns) and not lacks_gold:
            scores |= pipe.score(examples)
    return scores


def _token_scores(examples: Sequence[Example], attribute: str) -> dict[str, Any]:
    if attribute == "DEP":
        return Scorer.score_deps(
            examples, "dep", getter=lambda token, _: token.dep_.lower(), ignore_labels=("p", "punct")
        )
    if attribute == "MORPH":
        return Scorer.score_token_attr(examples, "morph", getter=lambda token, _: str(token.morph))
    return Scorer.score_token_attr(examples, attribute.lower())


def _both_have(examples: Sequence[Example], attribute: str) -> bool:
    # An empty Doc claims to have everything.
    docs = ((example.predicted, example.reference) for example in examples if len(example.reference))
    return any(all(doc.has_annotation(attribute) for doc in both) for both in docs)


def _text(record: Record) -> str:
    return "".join("".join(record.tokens).split())
