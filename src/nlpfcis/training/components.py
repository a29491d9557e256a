"""The components that `nlpfcis train` knows: what each learns from, and its section of a config."""

from copy import deepcopy
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from spacy.language import FactoryMeta, Language
from thinc.api import Config

from ..corpus.errors import CorpusError
from . import defaults


class Kind(NamedTuple):
    """layer: what the data must annotate, as `Survey` names it. weights: its share of the dev score."""

    layer: str
    weights: dict[str, float]


_MENTIONS = Kind("mentions", {"mentions_f": 1.0})
# In the order in which they run.
KINDS = {
    "senter": Kind("sentences", {"sents_f": 1.0}),
    "tagger": Kind("tags", {"tag_acc": 1.0}),
    "morphologizer": Kind("parts of speech", {"pos_acc": 0.5, "morph_acc": 0.5}),
    "trainable_lemmatizer": Kind("lemmas", {"lemma_acc": 1.0}),
    "parser": Kind("dependencies", {"dep_uas": 0.5, "dep_las": 0.5}),
    "textcat": Kind("categories", {"cats_score": 1.0}),
    "textcat_multilabel": Kind("categories", {"cats_score": 1.0}),
    "spancat": _MENTIONS,
    "ner": _MENTIONS,
    "radical_ner": _MENTIONS,
    "mrc_ner": _MENTIONS,
    "entity_coref": Kind("coreference", {"coref_f": 1.0}),
    "doc_relations": Kind("relations", {"relations_f": 1.0}),
}
TAKE_DICTIONARIES = ("radical_ner", "mrc_ner")

_LISTENER = {"@architectures": "nlpfcis.EncoderListener.v1", "upstream": "encoder"}
_MENTION_SCORER = {"scorer": {"@scorers": "nlpfcis.mention_scorer.v1"}}


def check_component(name: str) -> str:
    if (known := name.lower().replace("-", "_")) in KINDS:
        return known
    if known == "code_summarizer":
        raise CorpusError(
            "code_summarizer reads source code and has a config of its own: "
            "python -m spacy train configs/code.cfg --paths.train TREE --paths.dev TREE"
        )
    close = get_close_matches(known, KINDS, n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise CorpusError(f"There is no component named {name!r} to train. {hint}Choose from {', '.join(KINDS)}.")


@cache
def factory_meta(factory: str) -> FactoryMeta:
    # Making a pipeline is what registers spaCy's factories and loads the plugins'.
    return Language().get_factory_meta(factory)


def listening_section(factory: str, *, longest_mention: int) -> dict[str, Any]:
    """The factory's default config, with the shared encoder in the place of its own token vectors."""
    section = deepcopy(dict(factory_meta(factory).default_config or {}))
    section["model"]["tok2vec"] = dict(_LISTENER)
    if KINDS[factory] is _MENTIONS:
        section |= _MENTION_SCORER
    if factory == "spancat":
        suggester = {"@misc": "spacy.ngram_range_suggester.v1", "min_size": 1, "max_size": longest_mention}
        section |= {"spans_key": "entities", "suggester": suggester}
    return with_defaults(factory, section)


def with_defaults(factory: str, section: dict[str, Any]) -> dict[str, Any]:
    return {"factory": factory, **Config(section).merge(defaults.COMPONENT_SETTINGS.get(factory, {}))}
