"""Datasets as examples for `spacy train`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ...annotations.tasks import Membership, Tasks, join_texts, set_membership
from ...corpus.source import Source
from ..corpus import Reader
from .cells import read_embedding, read_inputs, read_labels
from .instances import Instance, read_instances
from .spec import Dataset, parse_datasets

Split = Literal["train", "dev"]
SPLITS: tuple[Split, ...] = ("train", "dev")
READER = "nlpfcis.Datasets.v1"


@registry.readers(READER)
def create_datasets(
    datasets: dict[str, Any], split: Split, corpora: dict[str, Any] | None = None, encoding: str = "utf-8"
) -> Reader:
    """Examples that know their dataset. They are read once and kept.

    datasets: as in MaChAmp's dataset files.
    corpora: further readers, by name, for components such as `mrc_ner`. No task applies to them.
    """
    parsed = parse_datasets(datasets) if datasets else {}

    @lru_cache(maxsize=1)
    def read(nlp: Language) -> list[Example]:
        examples = []
        for name, dataset in parsed.items():
            if source := source_of(dataset, split, encoding):
                instances = labelled_instances(source, dataset, split)
                examples += [to_example(nlp, instance, name, dataset, source.path) for instance in instances]
        for name, corpus in (corpora or {}).items():
            for example in corpus(nlp):
                set_membership(example.predicted, Membership(name, []))
                examples.append(example)
        return examples

    return lambda nlp: iter(read(nlp))


def source_of(dataset: Dataset, split: Split, encoding: str) -> Source | None:
    path = dataset.train_data_path if split == "train" else dataset.dev_data_path
    return Source(Path(path), encoding) if path else None


def labelled_instances(source: Source, dataset: Dataset, split: Split) -> Iterator[Instance]:
    instances = (instance for instance in read_instances(source, dataset, labelled=True) if instance.rows)
    # In MaChAmp, -1 is no limit either.
    return islice(instances, dataset.max_sents if split == "train" and (dataset.max_sents or 0) > 0 else None)


def to_example(nlp: Language, instance: Instance, name: str, dataset: Dataset, path: Path) -> Example:
    doc = to_doc(nlp, instance, name, dataset, path)
    reference = doc.copy()
    gold = Tasks(reference)
    for task in dataset.tasks:
        if labels := read_labels(instance, task, dataset, path):
            gold[task] = labels
    return Example(doc, reference)


def to_doc(nlp: Language, instance: Instance, name: str, dataset: Dataset, path: Path) -> Doc:
    """What the pipeline is given: no labels."""
    inputs = read_inputs(instance, dataset, path)
    if dataset.word_idx is not None:
        doc = Doc(nlp.vocab, words=inputs, sent_starts=[not place for place in range(len(inputs))])
    else:
        doc = join_texts(*map(nlp.make_doc, inputs)) if inputs[1:] else nlp.make_doc(inputs[0])
    set_membership(doc, Membership(name, list(dataset.tasks), read_embedding(instance, name, dataset)))
    return doc
