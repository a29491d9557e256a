"""What leaves the checkout: the wheel, and a pipeline that `spacy package` made."""

import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import spacy
from spacy.cli.package import package

import nlpfcis
import toy
from reading import saved
from running import run

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    # A copy, because what an earlier build left in the checkout would hide a missing file.
    source = tmp_path / "src"
    shutil.copytree(ROOT / "src", source, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info", ".*"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "."], cwd=tmp_path, check=True
    )
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert files - set(wheel.namelist()) == set()


def test_a_packaged_pipeline_needs_none_of_its_training_files(tiny_bert, tmp_path):
    work = tmp_path / "训练 files"
    nlpfcis.write(toy.corpus(), corpus := work / "corpus.tsv")
    terms = saved(work, "词典 one.txt", "Norvex\nTalby Bank\n")
    options = ("--component", "radical_ner", "--encoder", tiny_bert, "--dictionary", terms, "--steps", 30)
    assert run("train", corpus, "--dev", corpus, "-o", work / "run", *options).exit_code == 0
    expected = [(span.text, span.label_) for span in spacy.load(work / "run/model-best")(toy.TEXTS[0]).ents]
    package(work / "run/model-best", tmp_path, name="toy", version="1.0", create_sdist=False)
    shutil.rmtree(work)

    folder = tmp_path / "en_toy-1.0"
    assert "nlpfcis" in "".join(spacy.util.load_meta(folder / "meta.json")["requirements"])
    doc = f"spacy.load('en_toy/en_toy-1.0')({toy.TEXTS[0]!r})"
    code = f"import spacy; print([(span.text, span.label_) for span in {doc}.ents])"
    printed = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert expected
    assert printed.stdout.strip() == str(expected), printed.stderr
