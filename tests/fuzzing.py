"""Damaged files for every reader. `python tests/fuzzing.py FOLDER SECONDS [FORMAT...]` uses atheris."""

import gzip
import io
import json
import random
import re
import signal
import sys
import traceback
import warnings
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).parent / "samples"
TYPED = {
    "text": "Ada left Talby.\n\n他在北京。",
    "ccks": '{"originalText": "腹部", "entities": [{"start_pos": 0, "end_pos": 2, "label_type": "X"}]}',
    "cluener": '{"text": "他在北京", "label": {"address": {"北京": [[2, 3]]}}}',
    "dygie": '{"doc_key": "d", "sentences": [["a", "b"], ["c"]], "ner": [[[0, 0, "X"]], [[2, 2, "Y"]]], '
    '"clusters": [[[0, 0], [1, 1]]], "relations": [[[0, 0, 2, 2, "R"]]]}',
    "pubtator": "1|t|A and b.\n1|a|So c.\n1\t0\t1\tA\tX\tD1\n1\t6\t7\tb\tY\tD2|D3\n1\tCID\tD1\tD2\n",
    "s2orc": '{"paper_id": "7", "title": "T", "pdf_parse": {"abstract": [{"section": "A", "text": "So."}], '
    '"body_text": [], "ref_entries": {"F": {"text": "A map."}}, "bib_entries": {}}}',
    "jsonl": '{"text": "a b", "tokens": ["a", "b"], "spans": [{"id": 1, "start": 0, "end": 1, "type": "X"}], '
    '"relations": [{"from_id": 1, "to_id": 1, "type": "R"}], "cats": {"c": 1}}\n'
    '{"tokens": ["a"], "ner_tags": ["B-X"], "columns": {"deps": ["ROOT"], "heads": [0], "morphs": ["A=b"], '
    '"sids": ["3"], "tids": ["2"], "extra": {"conllu.before": ["[]"], "own": ["x"]}, "meta": {"id": 1}}}',
    "python": 'def f(a):\n    """Add one."""\n    for b in a:\n        return b + 1\n',
}
BITS = [
    *(bytes([byte]) for byte in b'\t\n\r ,;|"\\#_-.:=[]{}019\0\xff'),
    *map(str.encode, "²٣\u2028\x85\ufeff\xa0腹"),
    *(b"-1", b"1e999", b"NaN", b"B-X", b"\\ud800", b"\\u0000", b"\n\n"),
    b"9" * 30,
    b"9" * 5000,
    b"[" * 400 + b"]" * 400,
]
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    0.5,
    1e999,
    10**30,
    "",
    " ",
    "x",
    "\t",
    "\ud800",
    [],
    {},
    [[]],
    [0],
    [""],
    [{}],
]


class Seed(NamedTuple):
    """A sound corpus whose file `name`, or that workbook's `member`, is to be damaged."""

    format: str
    main: Path
    name: Path
    member: str | None = None

    def content(self):
        if self.member:
            with zipfile.ZipFile(self.name) as archive:
                return archive.read(self.member)
        return self.name.read_bytes()


def make_seeds(folder):
    import toy
    from nlpfcis.annotations import to_record
    from nlpfcis.files.formats import READABLE, WRITABLE
    from nlpfcis.files.writing import write_records
    from reading import read, saved

    seeds = []
    records = [to_record(toy.corpus()[1]), *read(SAMPLES / "multiword.conllu")]
    records[0].meta = {"year": 1}
    for format in sorted(WRITABLE.keys() & READABLE):
        main = folder / format / f"a{WRITABLE[format]}"
        with warnings.catch_warnings(action="ignore"):
            written = write_records(records[: 1 if format == "brat" else 2], main, format)
        seeds += [Seed(format, main, path) for path in written]
        if format == "xlsx":
            members = ["workbook", "styles", "worksheets/sheet1", "worksheets/sheet2"]
            seeds += [Seed(format, main, main, f"xl/{member}.xml") for member in members]
    typed = [(format, "a.txt", text) for format, text in TYPED.items()]
    typed.append(("bio", "a.gz", gzip.compress(b"Ada B-PER\nleft O\n", mtime=0)))
    for name in ("lone-quote.tsv", "one-line.txt", "saved-by-a-spreadsheet.csv", "multiword.conllu"):
        typed.append(("conllu" if "conllu" in name else "tsv", name, (SAMPLES / name).read_bytes()))
    for number, (format, name, content) in enumerate(typed):
        seeds.append(Seed(format, path := saved(folder / str(number), name, content), path))
    saved(folder, "code/a.desc", "'Add one.'\n")
    code = saved(folder, "code/a.declbodies", "def f(a): DCNL  DCSP return (a + 1L)\n")
    return [*seeds, Seed("edinburgh", code, code)]


def damage(content, rng):
    with suppress(ValueError, IndexError, RecursionError):
        if rng.random() < 0.7:
            decoded = [json.loads(line) for line in re.split(rb"\n(?<!,\n)(?<!\[\n)(?=\{)", content)]
            return "\n".join(map(json.dumps, _replace_a_value(decoded, rng))).encode()
    pieces = re.findall(rb"\w+|\W", content) or [b""]
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(pieces) + 1)
        new = rng.choice(
            [b"", rng.choice(BITS), rng.choice(BITS), rng.choice(pieces or [b""]), rng.randbytes(1)]
        )
        pieces[at : at + rng.choice([0, 1, 1, 1, 3, 10**6 * (rng.random() < 0.2)])] = [new]
    return b"".join(pieces)


def _replace_a_value(decoded, rng):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    owner, key = rng.choice(list(places(decoded)))
    owner[key] = rng.choice(VALUES)
    if rng.random() < 0.15:
        del owner[key]
    return decoded


@contextmanager
def damaged(seed, content):
    sound = seed.name.read_bytes()
    if seed.member:
        with zipfile.ZipFile(io.BytesIO(sound)) as old, zipfile.ZipFile(seed.name, "w") as new:
            for member in old.namelist():
                new.writestr(member, content if member == seed.member else old.read(member))
    else:
        seed.name.write_bytes(content)
    try:
        yield
    finally:
        seed.name.write_bytes(sound)


def check(seed, content, choice):
    """Reading the damaged corpus, and writing it in some format, must work or raise a CorpusError."""
    from nlpfcis import CorpusError
    from nlpfcis.files.formats import WRITABLE
    from nlpfcis.files.writing import write_records
    from reading import read

    format = list(WRITABLE)[choice // 2 % len(WRITABLE)]
    with damaged(seed, content), suppress(CorpusError), warnings.catch_warnings(action="ignore"):
        records = read(seed.main, format=seed.format if choice % 2 else None)
        write_records(records, seed.main.parent.parent / "out" / f"a{WRITABLE[format]}", format)


def main(folder, seconds, formats):
    """Prints each new fault, keeps its input in the folder, and goes on."""
    import atheris

    with atheris.instrument_imports(include=["nlpfcis.corpus"]):
        from nlpfcis.files.formats import READABLE, module

        for name in set(READABLE) - {"spacy"}:
            module(name)
    seeds, seen = [seed for seed in make_seeds(folder) if not formats or seed.format in formats], set()
    (folder / "inputs").mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "inputs" / str(number)).write_bytes(bytes([number, number]) + seed.content())

    def mutate(data, size, number):
        rng = random.Random(number)
        # Most inputs that reach new code are broken ones, so a sound seed is often the better start.
        if len(data) < 2 or rng.random() < 0.5:
            data = bytes([index := rng.randrange(len(seeds)), 0]) + seeds[index].content()
        body = damage(data[2:], rng) if rng.random() < 0.8 else atheris.Mutate(data[2:], size - 2)
        return (bytes([data[0], rng.randrange(256)]) + body)[:size]

    def hang(*_):
        raise SystemExit("hang")

    def attempt(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, 5)
        try:
            data[2:] and check(seeds[data[0] % len(seeds)], data[2:], data[1])
        except (Exception, SystemExit) as error:
            frame = [f for f in traceback.extract_tb(error.__traceback__) if "nlpfcis" in f.filename][-1]
            if (fault := (Path(frame.filename).name, frame.lineno, type(error).__name__)) not in seen:
                seen.add(fault)
                (folder / f"fault-{len(seen)}").write_bytes(data)
                print(
                    "FAULT",
                    len(seen),
                    seeds[data[0] % len(seeds)].format,
                    *fault,
                    ascii(error)[:150],
                    flush=True,
                )

    signal.signal(signal.SIGVTALRM, hang)
    flags = [f"-max_total_time={seconds}", "-max_len=20000", "-len_control=0", "-rss_limit_mb=4000"]
    atheris.Setup(
        [sys.argv[0], str(folder / "inputs"), f"-artifact_prefix={folder}/", *flags],
        attempt,
        custom_mutator=mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
