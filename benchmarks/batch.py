"""What workers, a cluster, small files and a long run cost. Each command is timed whole, with its start."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import typer
from timing import python, race, report, timed

from nlpfcis.corpus.record import Record
from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_records
from nlpfcis.files.splitter import Splitters
from nlpfcis.files.writing import write_records

DASK_SETTINGS: dict[str, dict[str, Any]] = {
    "Dask, as in the manual": {
        "distributed.worker.profile.enabled": False,
        "distributed.admin.tick.interval": "1s",
    },
    "Dask's defaults": {},
}
TWO_WORKERS = {
    "n_workers": 2,
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}

app = typer.Typer(help="TABLES are six-column tables, whose tokens are cut into documents and repeated.")


@app.command()
def convert(tables: list[Path], tokens: int = 6_000_000, rounds: int = 3, to: str = "jsonl") -> None:
    """Two workers against one, on a folder and on one table."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        lay_out(folder / "files", documents(tables, tokens, 2000), each=10)
        lay_out(folder / "table", documents(tables, tokens, 2000))
        for source in ("files", "table"):
            rivals = {
                f"--workers {n}": partial(run, "convert", folder / source, "--to", to, "--workers", n)
                for n in (1, 2)
            }
            report(f"converting the {source} to {to}", race(rivals, rounds), tokens)


@app.command()
def small(
    tables: list[Path], model: str = "nlpfcis", files: int = 10_000, length: int = 20, to: str = ""
) -> None:
    """Small files against one with the same documents. With --to, they are only converted."""
    options = ["--to", to] if to else ["--model", model]
    with TemporaryDirectory() as name:
        seconds = {}
        for title, each in (("one file", None), (f"{files:,} files", 1)):
            lay_out(source := Path(name, str(each)), documents(tables, files * length, length), each)
            seconds[title] = timed(partial(run, "convert" if to else "annotate", source, *options))
        report(f"{files:,} documents of {length} tokens", seconds, files * length)


@app.command()
def cluster(tables: list[Path], model: str = "nlpfcis", tokens: int = 120_000, rounds: int = 3) -> None:
    """New Dask clusters on this machine against local workers, and how far their annotations agree."""
    import dask
    from distributed import LocalCluster

    with TemporaryDirectory() as name:
        lay_out(source := Path(name, "in"), documents(tables, tokens, 400), each=5)
        annotate = partial(run, "annotate", source, "--model", model)
        seconds = defaultdict(list)
        for turn in range(rounds):
            seconds["--workers 2"].append(timed(partial(annotate, "--workers", 2, keep=f"local{turn}")))
            for title, settings in DASK_SETTINGS.items():
                with dask.config.set(settings), LocalCluster(**TWO_WORKERS) as own:
                    remote = partial(annotate, "--scheduler", own.scheduler_address, keep=f"{title}{turn}")
                    seconds[title].append(timed(remote))
        report("annotating", {title: median(own) for title, own in seconds.items()}, tokens)
        compare(Path(name, "local0"), Path(name, f"{title}0"))


@app.command()
def agreement(
    tables: list[Path], model: str = "nlpfcis", tokens: int = 23_000, precision: str = "auto"
) -> None:
    """One worker on one file against two workers on a file a document, which changes every batch."""
    with TemporaryDirectory() as name:
        for workers, each in ((1, None), (2, 1)):
            lay_out(source := Path(name, f"in{workers}"), documents(tables, tokens, 230), each)
            options = ["--model", model, "--precision", precision, "--workers", workers]
            run("annotate", source, *options, keep=str(workers))
        compare(Path(name, "1"), Path(name, "2"))


@app.command()
def memory(tables: list[Path], model: str = "nlpfcis", tokens: int = 5_000_000) -> None:
    """The memory of one process, over a table in which every fifth token is a word that it has never seen."""
    fresh = (f"w{number}" for number in count())
    records = (
        replace(record, tokens=[word if at % 5 else next(fresh) for at, word in enumerate(record.tokens)])
        for record in documents(tables, tokens, 400)
    )
    with TemporaryDirectory() as name:
        lay_out(source := Path(name, "in"), records)
        output, peaks = Path(name, "out"), {}
        options = ["--model", model, "--workers", "1", "-o", output]
        process = psutil.Popen([sys.executable, "-m", "nlpfcis", "annotate", source, *options])
        while process.poll() is None:
            done = len(list(output.glob(".*.parts/*.json")))
            # The parts are gone once they have been joined.
            done = max([done, *peaks])
            peaks[done] = max(peaks.get(done, 0), process.memory_info().rss)
            time.sleep(0.5)
    if process.returncode:
        raise typer.Exit(process.returncode)
    last = max(peaks)
    for tenth in range(10):
        peak = max((rss for done, rss in peaks.items() if (done - 1) * 10 // last == tenth), default=0)
        print(f"  up to {(tenth + 1) * tokens // 10:>10,} tokens: {peak / 1e6:5.0f} MB")


def documents(tables: list[Path], tokens: int, length: int) -> Iterator[Record]:
    rows = cycle(
        (record.tokens[row], record.lemmas[row], (record.pos or record.tags)[row], row == start)
        for item in find_inputs(tables, Splitters())
        for record in read_records(item)
        for start, end in record.sentences()
        for row in range(start, end)
    )
    for number in range(tokens // length):
        words, lemmas, pos, firsts = map(list, zip(*islice(rows, length), strict=True))
        starts = [row for row, is_first in enumerate(firsts) if is_first or not row]
        record = Record(f"d{number}", words, starts, lemmas=lemmas)
        record.set_pos(pos)
        yield record


def lay_out(folder: Path, records: Iterator[Record], each: int | None = None) -> None:
    """So many documents a file, or all in one."""
    for number, first in enumerate(records):
        write_records(chain([first], islice(records, each and each - 1)), folder / f"{number}.tsv", "tsv")


def run(verb: str, source: Path, *options: object, keep: str | None = None) -> None:
    """Each run has an output folder of its own, or it would skip what the last one did."""
    output = source.with_name(keep or f"out-{time.monotonic_ns()}")
    python("-m", "nlpfcis", verb, source, "-o", output, *options)


def compare(one: Path, other: Path) -> None:
    for layer, ours, theirs in zip(("mentions", "relations"), scores(one), scores(other), strict=True):
        both = ours.keys() & theirs.keys()
        gap = max((abs(ours[key] - theirs[key]) for key in both), default=0)
        print(f"  {layer}: {len(both):,} of {len(ours | theirs):,} in both, scores within {gap:.4f}")


def scores(folder: Path) -> tuple[dict[Any, float], dict[Any, float]]:
    """A mention counts as the same only with the same entity, and a relation with the same evidence."""
    mentions, relations = {}, {}
    for record in (record for item in find_inputs([folder], Splitters()) for record in read_records(item)):
        entities = {name: tuple(m[:3] for m in own) for name, own in record.entities().items()}
        mentions |= {(record.id, m[:3], entities.get(m.entity)): m.score for m in record.mentions or ()}
        for r in record.relations or ():
            relations[record.id, entities[r.head], entities[r.tail], r.label, r.evidence] = r.score
    return mentions, relations


if __name__ == "__main__":
    app()
