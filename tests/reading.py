"""Short ways to read and write Records in tests."""

from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_records
from nlpfcis.files.splitter import Splitters

SPLITTERS = Splitters()


def read(path, **options):
    return [record for item in find_inputs([path], SPLITTERS, **options) for record in read_records(item)]


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def quoted(records):
    """Each mention's text and label."""
    return [(record.mention_text(m), m.label) for record in records for m in record.all_mentions() or ()]


def facts(record):
    names = record.entity_names()
    return [(names[r.head], r.label, names[r.tail]) for r in record.relations]
