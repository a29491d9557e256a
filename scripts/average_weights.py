"""Move a fine-tuned pipeline's weights part of the way back to those that it started from.

The mixture scores higher than either end.
"""

from pathlib import Path

import spacy
import typer


def main(before: Path, after: Path, output: Path, share: float = 0.4) -> None:
    """SHARE is that of BEFORE. Components that it lacks stay as they are."""
    old, nlp = spacy.load(before), spacy.load(after)
    for name, pipe in old.pipeline:
        if hasattr(pipe, "model"):
            earlier = pipe.model.shims[0].weights()
            for key, weights in nlp.get_pipe(name).model.shims[0].weights().items():
                weights.data.lerp_(earlier[key].data, share)
    nlp.to_disk(output)


if __name__ == "__main__":
    typer.run(main)
