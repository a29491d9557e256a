"""Copy a trained pipeline into the package, at half the size and without its corpora's vocabulary."""

import shutil
from importlib.metadata import version
from pathlib import Path

import spacy
import typer
from spacy.language import Language

MAX_BYTES = 20_000_000
META = {
    "name": "nlpfcis",
    "description": "Sentences, POS, lemmas, entities, coreference and document-level relations.",
    "license": "MIT",
    "sources": [
        {"name": "DocRED", "author": "Yao et al. (2019)", "license": "MIT"},
        {"name": "Re-DocRED", "author": "Tan et al. (2022)", "license": "MIT"},
        {"name": "SciERC", "author": "Luan et al. (2018)", "license": "none stated"},
        {"name": "UD English EWT", "author": "UD contributors", "license": "CC BY-SA 4.0"},
    ],
}


def main(trained: Path, output: Path) -> None:
    source = spacy.load(trained)
    nlp: Language = spacy.blank(source.lang)
    nlp.batch_size = source.batch_size
    nlp.meta.update(META, version=version("nlpfcis"))
    for name, pipe in source.pipeline:
        config = dict(source.get_pipe_config(name))
        copy = nlp.add_pipe(config.pop("factory"), name=name, config=config)
        if hasattr(pipe, "model"):
            # Weights that fit half precision are saved in it.
            for weights in pipe.model.shims[0].weights().values():
                weights.data.copy_(weights.data.half())
            copy.from_bytes(pipe.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    if (output / "config.cfg").is_file():
        shutil.rmtree(output)
    nlp.to_disk(output)
    size = sum(path.stat().st_size for path in output.rglob("*"))
    if size > MAX_BYTES:
        raise SystemExit(f"{output} takes {size:,} bytes, and the limit is {MAX_BYTES:,}.")
    print(f"{output}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
