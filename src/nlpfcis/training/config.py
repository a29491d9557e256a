"""From files and a few choices to a config that `spacy train` accepts."""

from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from typing import Any

from spacy.util import get_lang_class
from thinc.api import Config

from ..annotations import COREFERENCE
from ..corpus.errors import CorpusError
from ..files.splitter import Splitters
from . import defaults
from .components import (
    KINDS,
    TAKE_DICTIONARIES,
    check_component,
    factory_meta,
    listening_section,
    with_defaults,
)
from .corpus import read_corpus
from .questions import read_questions
from .request import Request
from .source import Source
from .survey import Survey

# The name of each component that is trained, and its factory.
Trained = dict[str, str]


def build_config(request: Request, say: Callable[[str], None]) -> Config:
    """Reads the data, and refuses what cannot be trained on it. `say` is told what was found and chosen."""
    factories = list(map(check_component, request.components))
    source = request.source
    lang = request.lang and check_lang(request.lang)
    if source and lang not in (None, source.nlp.lang):
        raise CorpusError(f"{source.name} is a pipeline for {source.nlp.lang}, not {lang}. Leave out --lang.")
    splitters = Splitters(lang, nlp=source.nlp if source else None)
    train, dev = (
        Survey(paths, read_corpus(paths, splitters, request.encoding, request.columns))
        for paths in (request.train, request.dev)
    )
    say(f"Train: {train.summary()}\nDev: {dev.summary()}")
    if source and not factories:
        factories = [
            factory for factory in map(source.factory, source.nlp.pipe_names) if factory in train.usable
        ]
    if not factories:
        raise CorpusError(f"Say what to train with --component. {train.name} has {train.offer()}.")
    factories = sorted(set(factories), key=list(KINDS).index)
    for factory in factories:
        train.require(factory)
        dev.require(factory)
    train.compare(dev)

    steps = request.steps or defaults.steps_for(train.words)
    lang = str(source.nlp.lang) if source else lang or train.lang
    config = base_config(lang, request.encoder, steps=steps, dev_words=dev.words)
    sections = {name: listening_section(name, longest_mention=train.longest_mention) for name in factories}
    config["initialize"] = {"components": {}}
    trained = _add_source(config, request, source, sections, say) if source else _add_new(config, sections)
    config["nlp"]["pipeline"] = list(config["components"])
    config["training"]["score_weights"] = _score_weights(config, trained, source)
    config["initialize"]["components"] = {name: {} for name in trained}
    _add_corpora(config, request, factories, train)
    _add_resources(config, request, trained, train)
    if given := [layer for layer in config["corpora"]["dev"]["given"] if layer != "sentences"]:
        say(f"No component that is trained finds the {given[0]}, so the dev scores take them as given.")
    return config


def base_config(lang: str, encoder: str | None, *, steps: int, dev_words: int) -> Config:
    """The language, the encoder and [training], to which components and corpora are still to be added."""
    name = encoder or defaults.ENCODERS.get(lang, defaults.MULTILINGUAL_ENCODER)
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    model = {"@architectures": "nlpfcis.Encoder.v1", "name": name}
    evaluations = defaults.evaluations_within(
        steps * defaults.BATCH_WORDS, dev_words * defaults.EVALUATION_COST
    )
    nlp: dict[str, Any] = {"lang": lang, "pipeline": ["encoder"], "batch_size": 256}
    if lang in defaults.TOKENIZERS:
        nlp["tokenizer"] = defaults.TOKENIZERS[lang]
    training = {
        "dropout": defaults.DROPOUT,
        "patience": 0,
        "max_steps": steps,
        "eval_frequency": ceil(steps / evaluations),
        "batcher": {
            "@batchers": "spacy.batch_by_words.v1",
            "size": defaults.BATCH_WORDS,
            "tolerance": 0.2,
            "discard_oversize": False,
        },
        "optimizer": {
            "@optimizers": "nlpfcis.AdamW.v1",
            "warmup_share": defaults.WARMUP_SHARE,
            "total_steps": "${training.max_steps}",
        },
    }
    components = {"encoder": with_defaults("encoder", {"model": model})}
    return Config({"nlp": nlp, "components": components, "training": training}, is_interpolated=False)


def check_lang(code: str) -> str:
    try:
        return str(get_lang_class(code.lower()).lang)
    except ImportError:
        raise CorpusError(f"spaCy has no language {code!r}. Use a code such as de, or xx for any.") from None


def _add_new(config: Config, sections: dict[str, Any]) -> Trained:
    learns_sentences = "senter" in sections or "parser" in sections
    first = {} if learns_sentences else {"sentencizer": {"factory": "sentencizer"}}
    config["components"] = first | config["components"] | sections
    return {factory: factory for factory in sections}


def _add_source(
    config: Config, request: Request, source: Source, sections: dict[str, Any], say: Callable[[str], None]
) -> Trained:
    own_encoder = source.encoder_model()
    plan = source.plan(sections, own_encoder or config["components"]["encoder"]["model"])
    new = [name for name, section in plan.sections.items() if "source" not in section]
    # A folder is a local copy of the source's own encoder, which loading has checked.
    if request.encoder and not Path(request.encoder).is_dir() and (own_encoder or not new):
        raise CorpusError(f"The components of {source.name} fit only its own encoder. Leave out --encoder.")
    config["components"] = plan.sections
    config["nlp"]["tokenizer"] = source.nlp.config.interpolate()["nlp"]["tokenizer"]
    config["training"]["frozen_components"] = plan.frozen
    config["initialize"]["before_init"] = {
        "@callbacks": "nlpfcis.FineTune.v1",
        "pipeline": source.name,
        "components": plan.trained,
        "questions": {},
        "twins": plan.twins,
    }
    for line in plan.describe():
        say(line)
    return {name: source.factory(name) for name in plan.trained} | {name: name for name in new}


def _score_weights(config: Config, trained: Trained, source: Source | None) -> dict[str, float | None]:
    """Only what is trained counts."""
    weights: dict[str, float | None] = {}
    for name, section in config["components"].items():
        is_sourced = source is not None and "source" in section
        meta = source.nlp.get_pipe_meta(name) if source and is_sourced else factory_meta(name)
        own = meta.default_score_weights or {}
        weights = dict.fromkeys(own) | weights
        if name in trained:
            # A sourced component keeps its scorer.
            weights |= (
                {key: value for key, value in own.items() if value} if is_sourced else KINDS[name].weights
            )
    return weights


def _add_corpora(config: Config, request: Request, factories: list[str], train: Survey) -> None:
    layers = {KINDS[factory].layer for factory in factories}
    links = layers & {"coreference", "relations"}
    given = [] if layers & {"sentences", "dependencies"} else ["sentences"]
    if links and "mentions" not in layers:
        given.append("mentions" if "coreference" in layers else "entities")
    reader = {"@readers": "nlpfcis.Corpus.v1", "given": given, "encoding": request.encoding}
    reader |= {"columns": request.columns} if request.columns else {}
    max_length = defaults.LINKED_PIECE_WORDS if links else defaults.PIECE_WORDS
    config["paths"] = {"train": _absolute(request.train), "dev": _absolute(request.dev)}
    config["corpora"] = {
        "train": reader
        | {"path": "${paths.train}", "max_length": 0 if "categories" in layers else max_length},
        # A label that the dev set happens to lack is still wrong there.
        "dev": reader | {"path": "${paths.dev}", "free_of": sorted(train.labels - {COREFERENCE})},
    }
    if "relations" in layers:
        config["corpora"]["dev"]["trained_on"] = "${paths.train}"


def _add_resources(config: Config, request: Request, trained: Trained, train: Survey) -> None:
    if request.dictionaries:
        if not (takers := [name for name, factory in trained.items() if factory in TAKE_DICTIONARIES]):
            raise CorpusError(f"--dictionary needs the component {' or '.join(TAKE_DICTIONARIES)}.")
        for name in takers:
            config["initialize"]["components"][name]["dictionaries"] = _absolute(request.dictionaries)
    if request.questions:
        if not (askers := [name for name, factory in trained.items() if factory == "mrc_ner"]):
            raise CorpusError("--questions needs the component mrc_ner.")
        section, labels = config["components"][askers[0]], train.mention_labels
        if request.source and "source" in section:
            section = config["initialize"]["before_init"]
            labels = labels.union(request.source.nlp.pipe_labels[askers[0]])
        section["questions"] = read_questions(request.questions, labels)


def _absolute(paths: Sequence[Path]) -> list[str]:
    return [str(path.resolve()) for path in paths]
