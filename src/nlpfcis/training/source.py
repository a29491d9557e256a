"""Fine-tuning: the config's sections for an existing pipeline, and the callback that widens it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import validate_init_settings
from spacy.tokens import Doc
from spacy.util import dot_to_object, registry, resolve_dot_names

from ..corpus.errors import CorpusError
from .components import KINDS
from .overrides import flatten

# spaCy's `ner` and `parser` take new labels as they train. These have to be told.
_LABELS: dict[str, Callable[[Any, Doc], Iterable[str]]] = {
    "tagger": lambda _, doc: (token.tag_ for token in doc),
    "spancat": lambda pipe, doc: (span.label_ for span in doc.spans.get(pipe.key, ())),
    "textcat": lambda _, doc: doc.cats,
    "textcat_multilabel": lambda _, doc: doc.cats,
}


@dataclass
class Plan:
    """What becomes of a source's components.

    private: those that each get a copy of the encoder.
    twins: for an encoder that stays as it is, the trained listeners that share one copy of it.
    """

    sections: dict[str, dict[str, Any]]
    trained: list[str]
    frozen: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    twins: dict[str, list[str]] = field(default_factory=dict)

    def describe(self) -> Iterator[str]:
        if self.frozen:
            yield f"Kept unchanged: {', '.join(self.frozen)}."
        for listeners in self.twins.values():
            yield f"With a second encoder, which takes more time: {', '.join(listeners)}."
        if self.private:
            yield (
                f"With an encoder of their own, which takes more time: {', '.join(self.private)}. "
                "Train all that listen to an encoder, and they go on sharing it."
            )


@dataclass(frozen=True)
class Source:
    """name: as `spacy.load` takes it."""

    name: str
    nlp: Language

    def factory(self, component: str) -> str:
        return self.nlp.get_pipe_meta(component).factory

    def plan(self, new_sections: dict[str, dict[str, Any]], encoder: dict[str, Any]) -> Plan:
        """Train the source's components of these factories, add those that it lacks, and keep the rest.

        A kept component must not see its encoder change, so one of the two sides gets copies of it.
        encoder: the model for a new component, if the source's is not to be shared.
        """
        names = self.nlp.pipe_names
        plan = Plan({name: {"source": self.name} for name in names}, [])
        plan.trained = [name for name in names if self.factory(name) in new_sections]
        new = [factory for factory in new_sections if factory not in map(self.factory, names)]
        learning, shared = set(plan.trained), None
        for upstream, pipe in self.nlp.pipeline:
            listeners = getattr(pipe, "listening_components", [])
            joining = new if self.factory(upstream) == "encoder" and not shared else []
            kept = [name for name in listeners if name not in plan.trained]
            changing = [name for name in listeners if name in plan.trained]
            if self.factory(upstream) == "encoder" and min(len(changing) + len(joining), len(kept)) > 1:
                plan.twins[upstream] = changing + joining
                shared = upstream if joining else shared
            elif len(changing) + len(joining) > len(kept):
                learning.add(upstream)
                shared = upstream if joining else shared
                plan.private += kept
            else:
                plan.private += changing
        for name in plan.private:
            plan.sections[name]["replace_listeners"] = _listener_paths(
                self.nlp.config.interpolate()["components"][name]
            )
        plan.frozen = [name for name in names if name not in learning]
        for factory in new:
            if factory in names:
                raise CorpusError(f"{self.name} has a component named {factory} that is of another kind.")
            model = new_sections[factory]["model"]
            model["tok2vec"] = model["tok2vec"] | {"upstream": shared} if shared else encoder
            plan.sections = self._inserted(plan.sections, factory, new_sections[factory], after=shared)
        plan.private += [] if shared else new
        return plan

    def encoder_model(self) -> dict[str, Any] | None:
        sections = self.nlp.config.interpolate()["components"].values()
        return next((section["model"] for section in sections if section["factory"] == "encoder"), None)

    def _inserted(
        self, sections: dict[str, Any], factory: str, section: dict[str, Any], after: str | None
    ) -> dict[str, Any]:
        items, later = list(sections.items()), list(KINDS)[list(KINDS).index(factory) + 1 :]
        # These fill only what is missing, so a new component must come first to have any effect.
        later += ["sentence_starts", "seq", "string2string"]
        first = list(sections).index(after) + 1 if after else 0
        kinds = [own.get("factory") or self.factory(name) for name, own in items]
        at = next((index for index in range(first, len(items)) if kinds[index] in later), len(items))
        return dict([*items[:at], (factory, section), *items[at:]])


@registry.callbacks("nlpfcis.FineTune.v1")
def create_fine_tune(
    pipeline: str, components: list[str], questions: dict[str, str], twins: dict[str, list[str]]
) -> Callable[[Language], None]:
    """For `[initialize] before_init`: take a pipeline's tokenizer and vocabulary, and add the new labels.

    components: the sourced ones that are trained. Each gets its `[initialize.components]` settings.
    questions: for `mrc_ner`.
    twins: for each encoder that is frozen, the listeners that move to a trainable copy of it.
    """
    return partial(_fine_tune, pipeline, components, questions, twins)


def _fine_tune(
    pipeline: str,
    components: list[str],
    questions: dict[str, str],
    twins: dict[str, list[str]],
    nlp: Language,
) -> None:
    # Sourcing brings neither the tokenizer's rules nor the vectors.
    base = spacy.load(pipeline, exclude=nlp.component_names)
    nlp.tokenizer.from_bytes(base.tokenizer.to_bytes(exclude=["vocab"]))  # type: ignore[union-attr]
    nlp.vocab.from_bytes(base.vocab.to_bytes())
    config = nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, [config["training"]["train_corpus"]])
    # spaCy disables the sourced components while it initializes the others.
    disabled = nlp.disabled
    for name in disabled:
        nlp.enable_pipe(name)
    for name, listeners in twins.items():
        _add_twin(nlp, name, listeners)
    for name in components:
        pipe: Any = nlp.get_pipe(name)
        factory = nlp.get_pipe_meta(name).factory
        if factory == "mrc_ner":
            pipe.questions = pipe.questions | questions
            nlp.get_pipe_config(name)["questions"] = pipe.questions
        if hasattr(pipe, "extend"):
            settings = config["initialize"]["components"].get(name, {})
            settings = validate_init_settings(pipe.extend, settings, section="components", name=name)
            pipe.extend(partial(corpus, nlp), nlp=nlp, **settings)
        elif factory in _LABELS:
            labels = {label for example in corpus(nlp) for label in _LABELS[factory](pipe, example.reference)}
            _add_labels(pipe, sorted(labels - {"", *pipe.labels}))
    for name in disabled:
        nlp.disable_pipe(name)


def _add_twin(nlp: Language, name: str, movers: list[str]) -> None:
    encoder: Any = nlp.get_pipe(name)
    twin = next(own for number in count(2) if (own := f"{name}{number}") not in nlp.component_names)
    for component, listeners in encoder.listener_map.items():
        upstream = twin if component in movers else name
        for listener in listeners:
            listener.upstream_name = upstream
        for path in _listener_paths(section := nlp.get_pipe_config(component)):
            dot_to_object(section, path)["upstream"] = upstream
    model = nlp.get_pipe_config(name)["model"]
    copy: Any = nlp.add_pipe("encoder", name=twin, config={"model": model}, after=name)
    copy.from_bytes(encoder.to_bytes(exclude=["vocab"]), exclude=["vocab"])


def _listener_paths(section: dict[str, Any]) -> list[str]:
    suffix = ".@architectures"
    return [
        key.removesuffix(suffix)
        for key, value in flatten(section)
        if key.endswith(suffix) and "Listener" in value
    ]


def _add_labels(pipe: Any, labels: list[str]) -> None:
    try:
        for label in labels:
            pipe.add_label(label)
    except ValueError:
        raise CorpusError(
            f"spaCy's {pipe.name} cannot take new labels once it is trained, and the data has "
            f"{', '.join(labels)}. Train it afresh, without --from."
        ) from None
