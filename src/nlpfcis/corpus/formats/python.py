"""Python source: a document a function, without its docstring, whose first sentence is the summary."""

from collections.abc import Iterator

from ..errors import CorpusError, warn
from ..functions import read_functions
from ..record import Record
from ..source import Source


def read(source: Source) -> Iterator[Record]:
    try:
        functions = read_functions(source)
    except CorpusError as error:
        # Large source trees hold templates and old files, which should not stop the rest.
        warn(None, str(error))
        return
    for function in functions:
        yield function.record(f"{source.stem}.{function.qualified_name}:{function.line}")
