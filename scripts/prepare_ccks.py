"""Split CCKS2019's two training files into a training and a dev table."""

from pathlib import Path

import typer
from check_assets import checked

from nlpfcis.files.splitter import Splitters
from nlpfcis.files.writing import write_records
from nlpfcis.training.corpus import read_corpus

# The last records of the second part. The task has no dev set of its own.
DEV_RECORDS = 200


def main(downloads: Path, output: Path) -> None:
    parts = [checked(downloads, f"ccks2019/subtask1_training_part{part}.txt") for part in (1, 2)]
    records = list(read_corpus(parts, Splitters("zh"), "utf-8"))
    for name, own in (("train", records[:-DEV_RECORDS]), ("dev", records[-DEV_RECORDS:])):
        write_records(own, output / f"{name}.tsv", "tsv")
        print(f"{name}: {len(own)} documents")


if __name__ == "__main__":
    typer.run(main)
