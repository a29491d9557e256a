"""From files and a few choices to a config that `spacy train` accepts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_lang_class
from thinc.api import Config

from ..annotations import COREFERENCE
from ..corpus.errors import CorpusError
from ..files.splitter import Splitters
from . import defaults
from .components import KINDS, TAKE_DICTIONARIES, check_component, listening_section, with_defaults
from .corpus import read_corpus
from .questions import read_questions
from .survey import Survey


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asks of `nlpfcis train`."""

    train: Sequence[Path]
    dev: Sequence[Path]
    components: Sequence[str] = ()
    encoder: str | None = None
    lang: str | None = None
    dictionaries: Sequence[Path] = ()
    questions: Path | None = None
    steps: int | None = None
    source: str | None = None
    encoding: str = "utf-8"


def build_config(request: Request, say: Callable[[str], None]) -> Config:
    """Reads the data, and refuses what cannot be trained on it. `say` is told what was found and chosen."""
    factories = sorted(set(map(check_component, request.components)), key=list(KINDS).index)
    lang = request.lang and check_lang(request.lang)
    splitters = Splitters(lang)
    train, dev = (
        Survey(paths, read_corpus(paths, splitters, request.encoding))
        for paths in (request.train, request.dev)
    )
    for name, survey in (("Train", train), ("Dev", dev)):
        say(f"{name}: {survey.documents:,} documents, {survey.words:,} tokens.")
    for factory in factories:
        train.require(factory)
        dev.require(factory)
    train.compare(dev)

    steps = request.steps or defaults.steps_for(train.words)
    config = base_config(lang or train.lang, request.encoder, steps=steps, dev_words=dev.words)
    for factory in factories:
        config["components"][factory] = listening_section(factory, longest_mention=train.longest_mention)
    if not {"senter", "parser"}.intersection(factories):
        config["components"] = {"sentencizer": {"factory": "sentencizer"}} | config["components"]
    config["nlp"]["pipeline"] = list(config["components"])
    config["training"]["score_weights"] = _score_weights(config, factories)
    config["initialize"] = {"components": {name: {} for name in factories}}
    _add_corpora(config, request, factories, train)
    _add_resources(config, request, factories, train)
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


def _score_weights(config: Config, factories: list[str]) -> dict[str, float | None]:
    weights: dict[str, float | None] = {}
    for section in config["components"].values():
        weights |= dict.fromkeys(Language.get_factory_meta(section["factory"]).default_score_weights or ())
    for factory in factories:
        weights |= KINDS[factory].weights
    return weights


def _add_corpora(config: Config, request: Request, factories: list[str], train: Survey) -> None:
    layers = {KINDS[factory].layer for factory in factories}
    links = layers & {"coreference", "relations"}
    given = [] if layers & {"sentences", "dependencies"} else ["sentences"]
    if links and "mentions" not in layers:
        given.append("mentions" if "coreference" in layers else "entities")
    reader = {"@readers": "nlpfcis.Corpus.v1", "given": given, "encoding": request.encoding}
    max_length = defaults.LINKED_PIECE_WORDS if links else defaults.PIECE_WORDS
    config["paths"] = {"train": _absolute(request.train), "dev": _absolute(request.dev)}
    config["corpora"] = {
        "train": reader
        | {"path": "${paths.train}", "max_length": 0 if "categories" in layers else max_length},
        # A label that the dev set happens to lack is still wrong there.
        "dev": reader | {"path": "${paths.dev}", "free_of": sorted(train.labels - {COREFERENCE})},
    }


def _add_resources(config: Config, request: Request, factories: list[str], train: Survey) -> None:
    if request.dictionaries:
        if not (takers := [name for name in factories if name in TAKE_DICTIONARIES]):
            raise CorpusError(f"--dictionary needs the component {' or '.join(TAKE_DICTIONARIES)}.")
        for path in request.dictionaries:
            if not path.exists():
                raise CorpusError("no such file or folder.", path)
        for name in takers:
            config["initialize"]["components"][name]["dictionaries"] = _absolute(request.dictionaries)
    if request.questions:
        if "mrc_ner" not in factories:
            raise CorpusError("--questions needs the component mrc_ner.")
        config["components"]["mrc_ner"]["questions"] = read_questions(request.questions, train.mention_labels)


def _absolute(paths: Sequence[Path]) -> list[str]:
    return [str(path.resolve()) for path in paths]
