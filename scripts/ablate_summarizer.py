"""Train code_summarizer by likelihood without each of its parts, for the same few steps.

python scripts/ablate_summarizer.py CORPUS OUTPUT [--steps N]
"""

import argparse
from pathlib import Path

from spacy.cli.train import train

CONFIG = Path(__file__).parents[1] / "configs/code.cfg"
BATCH = 32
MODELS = {
    "all": {},
    "text": {"views": ["text"]},
    "flat": {"attention": "flat"},
    "none": {"attention": "none"},
    "ast": {"views": ["ast"]},
    "cfg": {"views": ["cfg"]},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with train.jsonl and tuning.jsonl")
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=200)
    arguments = parser.parse_args()
    common = {
        "paths.train": str(arguments.corpus / "train.jsonl"),
        "paths.dev": str(arguments.corpus / "tuning.jsonl"),
        "corpora.train.limit": arguments.steps * BATCH,
        "corpora.dev.limit": BATCH,
        "training.max_steps": arguments.steps,
    }
    for name, model in MODELS.items():
        own = {f"components.code_summarizer.model.{key}": value for key, value in model.items()}
        train(CONFIG, arguments.output / name, overrides=common | own)


if __name__ == "__main__":
    main()
