"""Lay out the downloads as the dataset files in configs/multitask name them."""

import gzip
import shutil
from pathlib import Path

import typer

COPIES = {
    "ewt-{}.conllu": "ud-en-ewt/en_ewt-ud-{}.conllu",
    "atis-{}.conllu": "ud-en-atis/en_atis-ud-{}.conllu",
    "afribooms-{}.conllu": "ud-af-afribooms/af_afribooms-ud-{}.conllu",
    "vtb-{}.conllu": "ud-vi-vtb/vi_vtb-ud-{}.conllu",
    "rte-{}.tsv": "glue-rte/{}.tsv",
    "mrpc-{}.tsv": "glue-mrpc/{}.tsv",
}
WNUT17 = {"train": "wnut17/wnut17train.conll", "dev": "wnut17/emerging.dev.conll"}
MULTI30K = {"train": "multi30k/train.{}.gz", "dev": "multi30k/val.{}.gz"}


def main(downloads: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        for name, source in COPIES.items():
            shutil.copyfile(downloads / source.format(split), output / name.format(split))
        shutil.copyfile(downloads / WNUT17[split], output / f"wnut17-{split}.conll")
        english, german = (read_lines(downloads / MULTI30K[split].format(lang)) for lang in ("en", "de"))
        rows = (f"{source}\t{target}\n" for source, target in zip(english, german, strict=True))
        (output / f"multi30k-{split}.tsv").write_text("".join(rows), encoding="utf-8")


def read_lines(path: Path) -> list[str]:
    """Without tabs, of which the German captions have one."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.strip().replace("\t", " ") for line in file]


if __name__ == "__main__":
    typer.run(main)
