import os
import shutil
from pathlib import Path

import pytest

import nlpfcis
import toy
from nlpfcis.files.writing import write_records
from reading import read, saved
from running import contents, files, run, table


@pytest.fixture
def convert(tmp_path):
    write_records(read(toy.SAMPLES / "mixed-scripts.jsonl"), tmp_path / "in/a.tsv", "tsv")
    saved(tmp_path, "in/sub/b.tsv", table(2))

    def convert(*options):
        return run("convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "tsv", *options).stdout

    assert "Converted 2 files" in convert()
    return convert


def change(path, old, new):
    """Without a change of size or date."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_finished_work_is_skipped_wherever_its_input_now_is(convert, tmp_path):
    before = (tmp_path / "out/a.tsv").stat()
    shutil.copytree((tmp_path / "in").rename(tmp_path / "old"), tmp_path / "in", copy_function=shutil.copy)
    assert convert() == f"Skipped 2 files, already finished in {tmp_path / 'out'}.\n"
    assert (tmp_path / "out/a.tsv").stat().st_ino == before.st_ino


@pytest.mark.parametrize(
    "disturb",
    [
        lambda root: change(root / "in/sub/b.tsv", b"Ada", b"Eva"),
        lambda root: change(root / "in/a.entities.tsv", b"\tscore", b"\tSCORE"),
        lambda root: (root / "in/a.entities.tsv").unlink(),
        lambda root: (root / "out/a.entities.tsv").unlink(),
        lambda root: change(root / "out/sub/b.tsv", b"Ada", b"\0\0\0"),
        lambda root: os.truncate(journal := root / "out/.nlpfcis-done", journal.stat().st_size - 9),
    ],
)
def test_only_what_is_outdated_is_done_again(disturb, convert, tmp_path):
    disturb(tmp_path)
    assert [line[:17] for line in convert().splitlines()] == ["Converted 1 file,", "Skipped 1 file, a"]
    run("convert", tmp_path / "in", "-o", tmp_path / "fresh", "--to", "tsv")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")
    assert convert().startswith("Skipped 2 files")


def test_corrections_made_in_an_output_are_not_lost(convert, tmp_path):
    change(tmp_path / "out/sub/b.tsv", b"Ada", b"Eva")
    edited = (tmp_path / "out/sub/b.tsv").read_bytes()
    note = run("convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "tsv", "--lang", "de").stderr
    assert Path(note.rpartition("A copy is kept as ")[2].removesuffix(".\n")).read_bytes() == edited


def test_files_that_no_run_wrote_are_not_lost(tmp_path):
    own = {saved(tmp_path, f"out/{name}", name).read_bytes() for name in ("a.tsv", "a.entities.tsv")}
    command = ["convert", saved(tmp_path, "a.txt", table(1)), "-o", tmp_path / "out", "--to", "tsv"]
    assert run(*command).stderr.count("A copy is kept") == 2
    # As after a kill between an output and its line in the journal.
    (tmp_path / "out/.nlpfcis-done").unlink()
    assert run(*command).stderr == ""
    saved(tmp_path, "a.txt", table(2))
    assert run(*command).stderr == ""
    assert sorted(path.read_bytes() for path in (tmp_path / "out").glob(".*.old")) == sorted(own)


def test_a_failure_says_that_the_earlier_output_is_still_there(convert, tmp_path):
    before = contents(tmp_path / "out")
    saved(tmp_path, "in/sub/b.tsv", table(1) + "x")
    result = run("convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "tsv")
    assert result.stderr.endswith(f" {tmp_path / 'out/sub/b.tsv'} is still that of an earlier run.\n")
    assert contents(tmp_path / "out") == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_journal_on_a_full_disk(tmp_path):
    command = ["convert", saved(tmp_path, "a.tsv", table(1)), "-o", tmp_path / "out", "--to", "bio"]
    (tmp_path / "out").mkdir()
    (journal := tmp_path / "out/.nlpfcis-done").symlink_to("/dev/full")
    result = run(*command)
    assert (result.exit_code, f"{journal}: No space left on device. Once" in result.stderr) == (1, True)
    journal.unlink()
    assert "Converted 1 file" in run(*command).stdout


def test_the_journal_does_not_grow_without_end(convert, tmp_path):
    for lang in ["en", "de", "fr", "nl", "it", "es"]:
        assert "Converted 2 files" in convert("--lang", lang)
    assert len((tmp_path / "out/.nlpfcis-done").read_text().split("]\n")) <= 9


def test_a_changed_model_dictionary_or_option_outdates_an_output(spy, tmp_path):
    terms = saved(tmp_path, "terms.tsv", "Talby\tLOC")
    command = ["annotate", saved(tmp_path, "a.tsv", table(1)), "-o", tmp_path / "out", "--model", spy.model]

    def is_done_again(*options):
        return run(*command, "--dictionary", terms, *options).stdout.startswith("Annotated")

    assert [is_done_again(), is_done_again(), is_done_again("--workers", 3)] == [True, False, False]
    change(terms, b"LOC", b"GPE")
    assert is_done_again()
    change(spy.model / "entity_ruler/patterns.jsonl", b"PER", b"ORG")
    assert is_done_again()
    assert {mention.label for mention in read(tmp_path / "out")[0].mentions} == {"ORG", "GPE"}
    assert is_done_again("--labels", "ORG")


def test_outputs_beside_their_inputs_are_not_taken_for_inputs(tmp_path):
    saved(tmp_path, "a.tsv", table(1))
    for _ in range(2):
        result = run("convert", tmp_path, "-o", tmp_path, "--to", "jsonl")
    assert (result.stdout[:14], files(tmp_path)) == ("Skipped 1 file", ["a.jsonl", "a.tsv"])


def test_a_large_file_goes_on_from_its_finished_parts(spy, small_tasks, tmp_path):
    command = ["annotate", saved(tmp_path, "a.tsv", table(40)), "--model", spy.model, "-o"]
    run(*command, tmp_path / "calm")
    spy.word, spy.error = "d30s1", KeyboardInterrupt()
    result = run(*command, tmp_path / "out")
    assert (result.exit_code, result.stderr) == (130, "Stopped. The same command goes on from here.\n")
    assert all(name.startswith(".") for name in files(tmp_path / "out"))
    next((tmp_path / "out").glob(".*/0.part")).write_bytes(b"damaged")
    spy.word, spy.texts = None, []
    assert "1 file, 40 documents, 400 tokens" in run(*command, tmp_path / "out").stdout
    assert "d0s1" in spy.texts[0]
    assert 10 < len(spy.texts) < 25
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")


def test_parts_of_a_file_that_has_since_changed_are_not_used(spy, small_tasks, tmp_path):
    command = ["annotate", saved(tmp_path, "a.tsv", table(40)), "--model", spy.model, "-o", tmp_path / "out"]
    spy.word, spy.error = "d30s1", KeyboardInterrupt()
    run(*command)
    spy.word = None
    change(tmp_path / "a.tsv", b"left", b"lost")
    run(*command)
    assert {record.tokens[1] for record in read(tmp_path / "out")} == {"lost"}
    assert files(tmp_path / "out") == ["a.entities.tsv", "a.tsv"]


def test_at_no_step_do_the_tables_of_two_runs_stand_together(tmp_path, monkeypatch):
    def visible():
        return {name: content for name, content in contents(tmp_path).items() if not name.startswith(".")}

    def watched(step):
        return lambda *arguments, **options: [step(*arguments, **options), states.append(visible())][0]

    nlpfcis.write(toy.corpus()[:2], tmp_path / "a.tsv")
    states = [visible()]
    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(Path, name, watched(getattr(Path, name)))
    nlpfcis.write(toy.corpus()[2:], tmp_path / "a.tsv")
    assert len(states) > 4
    assert all(state in (states[0], states[-1]) for state in states if "a.tsv" in state)
