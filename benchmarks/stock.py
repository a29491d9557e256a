"""The peer: spaCy's quickstart config for a transformer. As a command, it trains that for a given time."""

import random
import time
from collections.abc import Iterable
from pathlib import Path

import torch
import typer
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.util import fix_random_seed, load_model_from_config
from thinc.api import Adam, require_gpu

from nlpfcis.training import defaults
from nlpfcis.training.corpus import create_corpus

# The fastest of the settings that were tried: little overlap, and batches that stay in the CPU's cache.
TUNED = {"window": 96, "stride": 88, "batch": 256}


def stock_ner(
    lang: str, encoder: str, labels: Iterable[str], *, form: str = "quickstart", gpu_id: int = -1
) -> Language:
    """form: `quickstart`, `tuned`, `cnn` for no transformer, or `ours` for spaCy's `ner` on our encoder.

    Untrained weights take as long to run as trained ones.
    """
    if gpu_id >= 0:
        require_gpu(gpu_id)
    goal = "efficiency" if form == "cnn" else "accuracy"
    config = init_config(lang="en", pipeline=["ner"], optimize=goal, gpu=form != "cnn", silent=True)
    config["system"]["gpu_allocator"] = None
    config["nlp"]["lang"] = lang
    if lang in defaults.TOKENIZERS:
        config["nlp"]["tokenizer"] = defaults.TOKENIZERS[lang]
    if transformer := config["components"].get("transformer"):
        transformer["model"]["name"] = encoder
    if form == "tuned":
        transformer["model"]["get_spans"].update(window=TUNED["window"], stride=TUNED["stride"])
        transformer["max_batch_items"] = TUNED["batch"]
    if form == "ours":
        config["components"]["transformer"] = {"factory": "encoder", "model": {"name": encoder}}
        config["components"]["ner"]["model"]["tok2vec"] = {"@architectures": "nlpfcis.EncoderListener.v1"}
    nlp = load_model_from_config(config, auto_fill=True)
    for label in labels:
        nlp.get_pipe("ner").add_label(label)
    nlp.initialize(lambda: [Example.from_dict(Doc(nlp.vocab, words=["a", "b"]), {"entities": ["O", "O"]})])
    return nlp


def main(
    train: Path,
    dev: Path,
    output: Path,
    minutes: float = 20,
    lang: str = "zh",
    words: int = 400,
    cnn: bool = False,
) -> None:
    """The quickstart's rate warms up and decays over MINUTES, counted as CPU time a thread."""
    fix_random_seed(0)
    nlp = stock_ner(lang, defaults.ENCODERS[lang], [], form="cnn" if cnn else "quickstart")
    examples = list(create_corpus(train, given=())(nlp))
    nlp.initialize(lambda: examples)
    optimizer = Adam(L2=0.01, use_averages=False)
    start, seen = time.process_time(), 0

    def progress() -> float:
        return (time.process_time() - start) / torch.get_num_threads() / 60 / minutes

    while progress() < 1:
        random.shuffle(examples)
        for batch in minibatch_by_words(examples, words):
            if (done := progress()) >= 1:
                break
            optimizer.learn_rate = (1e-3 if cnn else 5e-5) * min(done / defaults.WARMUP_SHARE, 1 - done)
            nlp.update(batch, drop=0.1, sgd=False)
            for _, component in nlp.pipeline:
                component.finish_update(optimizer)
            seen += sum(map(len, batch))
    nlp.to_disk(output)
    score = nlp.evaluate(create_corpus(dev, given=())(nlp))["ents_f"]
    print(f"{seen:,} tokens of training; dev F1 {100 * score:.2f}")


if __name__ == "__main__":
    typer.run(main)
