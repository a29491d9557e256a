import json

import pytest

import nlpfcis
import toy
from nlpfcis.batch import parts, sharing, worker
from nlpfcis.batch.pools import default_workers
from nlpfcis.batch.settings import Recipe, Settings
from nlpfcis.files.formats import WRITABLE
from reading import read, saved
from running import contents, files, run, table


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Runs a command on a file whole and in parts, which must give the same. Returns how many there were."""

    def outcome(command, folder):
        result = run(*command, "-o", folder)
        output = (result.stdout.partition(" in ")[0], result.stdout.partition(": ")[2], result.stderr)
        return [text.replace(str(folder), "") for text in output], result.exit_code, files(folder)

    def compare(*command):
        counts = [1]
        monkeypatch.setattr(sharing, "Parts", lambda *own: counts.append(own[1]) or parts.Parts(*own))
        shared = outcome(command, tmp_path / "shared")
        monkeypatch.setattr(sharing, "CUTTABLE", ())
        assert shared == outcome(command, tmp_path / "whole")
        if shared[2] and shared[2][-1].endswith((".parquet", ".spacy")):
            assert read(tmp_path / "shared") == read(tmp_path / "whole")
        else:
            assert contents(tmp_path / "shared") == contents(tmp_path / "whole")
        return counts[-1]

    return compare


@pytest.mark.filterwarnings("ignore::nlpfcis.CorpusWarning")
@pytest.mark.parametrize(
    ("source", "format"),
    [
        ("tsv", "spacy"),
        ("spacy", "tsv"),
        ("spacy", "spacy"),
        ("jsonl", "docred"),
        ("docred", "bio"),
        ("label-studio", "jsonl"),
        ("conllu", "parquet"),
        ("bio", "brat"),
        ("parquet", "conllu"),
    ],
)
def test_annotating_in_parts(source, format, compare, terms, small_tasks, tmp_path):
    docs = [*toy.corpus() * 4, *nlpfcis.read(saved(tmp_path, "plain.tsv", table(6)))]
    nlpfcis.write(docs, path := tmp_path / f"a{WRITABLE[source]}", format=source)
    assert compare("annotate", path, "--to", format, "--dictionary", terms) > 2


@pytest.mark.parametrize(
    ("text", "is_shared"),
    [
        (table(20), True),
        (table(20) + 'e\t1\t1\t"a"\ta\tX\n' + table(9, name="f").partition("\n")[2], True),
        (table(20) + "e\t1\t1\tshort\n", False),
        (table(1, sentences=40), False),
        (
            "".join(
                f"{n}|t|Ada left Talby.\n" + "7\t0\t3\tAda\tPER\tD1\tx\n\n" * (n == 7) for n in range(40)
            ),
            True,
        ),
        ('{"text": "Ada", "tokens": [{"start": 0, "end": 3, "own": 1}]}\n' * 20, True),
        ('{"text": "Ada left"}\n' * 30 + '{"text": "Ada", "label": [[0, 9, "PER"]]}', True),
    ],
    ids=["clean", "irregular", "bad row", "one document", "pubtator", "unread fields", "bad record"],
)
def test_parts_give_the_same_notes_and_errors(text, is_shared, compare, terms, small_tasks, tmp_path):
    assert (compare("annotate", saved(tmp_path, "a.txt", text), "--dictionary", terms) > 1) == is_shared


@pytest.mark.parametrize(
    ("text", "format", "is_shared"),
    [
        *((table(20), format, True) for format in ("tsv", "jsonl", "conllu", "parquet")),
        (table(20) + 'e\t1\t1\t"a"\ta\tX\n', "tsv", False),
        ("".join(json.dumps({"tokens": [f"w{n}"], "id": n % 9}) + "\n" for n in range(30)), "bio", True),
    ],
    ids=lambda value: str(value)[:7],
)
def test_converting_in_parts(text, format, is_shared, compare, small_tasks, tmp_path):
    assert (
        compare("convert", saved(tmp_path, "a.txt", text), "--to", format, "--workers", 2) > 1
    ) == is_shared


def test_small_files_go_through_the_pipeline_together(model, tmp_path, monkeypatch):
    from nlpfcis.encoder.network import EncoderNetwork

    for number, text in enumerate(toy.TEXTS):
        alone = saved(tmp_path, f"in/{number}.txt", text)
        run("annotate", alone, "-o", tmp_path / "alone", "--model", model)
    batches, forward = [], EncoderNetwork.forward
    monkeypatch.setattr(EncoderNetwork, "forward", lambda *own: batches.append(len(own[1])) or forward(*own))
    run("annotate", tmp_path / "in", "-o", tmp_path / "together", "--model", model)
    assert batches == [len(toy.TEXTS)]
    together, alone = (map(toy.findings, nlpfcis.read(tmp_path / name)) for name in ("together", "alone"))
    assert list(together) == list(alone)


def test_a_file_that_breaks_the_reader_or_the_pipeline_fails_alone(spy, tmp_path):
    for name, text in {
        "a": table(1),
        "b": table(1, name="odd"),
        "c": table(1) + "x",
        "d": "\0",
        "e": "Ada",
    }.items():
        saved(tmp_path, f"in/{name}.txt", text)
    spy.word, spy.error = "odd", ZeroDivisionError("no way")
    result = run("annotate", tmp_path / "in", "-o", tmp_path / "out", "--model", spy.model)
    assert result.exit_code == 1
    assert [line.removeprefix(f"{tmp_path / 'in'}/")[:32] for line in result.stderr.splitlines()] == [
        "d.txt: this is not text. If it i",
        "b.txt: ZeroDivisionError: no way",
        "c.txt, line 12: found 1 fields, ",
    ]
    assert files(tmp_path / "out") == ["a.entities.tsv", "a.tsv", "e.entities.tsv", "e.tsv"]


@pytest.mark.parametrize("format", ["tsv", "spacy"])
def test_the_vocabulary_stops_growing(format, model, small_tasks, tmp_path, monkeypatch):
    options = [saved(tmp_path, "a.tsv", table(60)), "--model", model, "--to", format, "-o"]
    run("annotate", *options, tmp_path / "plain")
    worker._tools.cache_clear()
    monkeypatch.setattr(worker._Tools, "KEPT_STRINGS", 5)
    run("annotate", *options, tmp_path / "zoned")
    strings = worker._tools(Recipe.make(format, None, Settings(str(model)))).vocab.strings
    assert ("d0s1" in strings, "d9s1" in strings, "d59s1" in strings) == (True, False, False)
    assert read(tmp_path / "zoned") == read(tmp_path / "plain")


def test_the_default_number_of_workers(monkeypatch):
    monkeypatch.setattr("nlpfcis.batch.pools.count_cores", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 20 << 30}))
    annotating = [default_workers(tokens, Settings("a")) for tokens in (10**4, 10**5, 10**9)]
    assert annotating == [1, 4, 10]
    assert [default_workers(tokens, None) for tokens in (10**5, 10**9)] == [1, 16]
    assert default_workers(10**9, Settings("a", gpu_id=0)) == 1
