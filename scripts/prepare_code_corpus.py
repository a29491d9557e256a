"""Make pairs of function and summary from the standard library and folders of installed packages.

python scripts/prepare_code_corpus.py OUTPUT [--packages FOLDER]... [--unlike CORPUS]
"""

import argparse
import json
import random
import re
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nlpfcis.components.code_summarizer.corpus import read_pairs
from nlpfcis.corpus.errors import CorpusError
from nlpfcis.corpus.functions import first_sentence, read_functions
from nlpfcis.corpus.source import Source

# Of several kinds, and not vendored by the others. The settings are chosen on the first group alone.
TUNING = {"click", "fsspec", "jinja2", "thinc"}
DEV = {"_pytest", "huggingface_hub", "openpyxl", "spacy"}
# Copies of other packages, dev packages among them, and docstrings that describe a test.
PASSED_OVER = {"site-packages", "_vendor", "vendored", "extern", "_externals", "test", "tests", "idle_test"}
SUMMARY_WORDS = range(3, 26)
# Longer functions would take most of the training time. Dev keeps them.
TRAINING_WORDS = 200
WORD = re.compile(r"[^\W_]+")


def find_pairs(folder: Path, package: str | None) -> Iterator[dict[str, str]]:
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder).parts
        if PASSED_OVER.intersection(parts):
            continue
        try:
            functions = read_functions(Source(path))
        except CorpusError as error:
            print(error, file=sys.stderr)
            continue
        for function in functions:
            if len((summary := first_sentence(function.docstring)).split()) in SUMMARY_WORDS:
                names = {"package": package or parts[0].removesuffix(".py"), "name": function.name}
                yield names | {"text": function.without_docstring, "summary": summary}


def split_of(pair: dict[str, str]) -> str:
    return "dev" if pair["package"] in DEV else "tuning" if pair["package"] in TUNING else "train"


def keys(*texts: str) -> set[str]:
    """Two pairs are duplicates if their code or their summary has the same words."""
    return {" ".join(WORD.findall(text.lower())) for text in texts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--packages", type=Path, action="append", default=[], help="besides those installed")
    parser.add_argument("--unlike", type=Path, help="a further dev corpus, whose duplicates are left out")
    arguments = parser.parse_args()

    pairs = list(find_pairs(Path(sysconfig.get_path("stdlib")), "stdlib"))
    for folder in (Path(sysconfig.get_path("purelib")), *arguments.packages):
        pairs += find_pairs(folder, None)
    random.Random(0).shuffle(pairs)
    seen = (
        {key for pair in read_pairs(arguments.unlike) for key in keys(*pair)} if arguments.unlike else set()
    )
    arguments.output.mkdir(parents=True, exist_ok=True)
    for split in ("dev", "tuning", "train"):
        packages: Counter[str] = Counter()
        dropped: Counter[str] = Counter()
        with (arguments.output / f"{split}.jsonl").open("w", encoding="utf-8") as file:
            for pair in (pair for pair in pairs if split_of(pair) == split):
                if not seen.isdisjoint(own := keys(pair["text"], pair["summary"])):
                    dropped["duplicates"] += 1
                elif split == "train" and len(WORD.findall(pair["text"])) > TRAINING_WORDS:
                    dropped["long"] += 1
                else:
                    seen |= own
                    packages[pair["package"]] += 1
                    print(json.dumps(pair), file=file)
        print(f"{split}: {packages.total():,} pairs from {len(packages)} packages; left out {dict(dropped)}")
        print("  " + ", ".join(f"{name} {count:,}" for name, count in packages.most_common(12)))


if __name__ == "__main__":
    main()
