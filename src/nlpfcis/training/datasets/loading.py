"""Reading the file that names the datasets and their tasks."""

from pathlib import Path

from ...corpus.errors import CorpusError
from ...corpus.source import Source
from .spec import Dataset, parse_datasets, without_repeats


def load_datasets(path: Path) -> dict[str, Dataset]:
    """The file is JSON with comments and trailing commas. The datasets' paths come back absolute."""
    import hjson  # type: ignore[import-untyped]

    if not path.is_file():
        raise CorpusError("no such file.", path)
    with Source(path).open() as file:
        text = file.read()
    try:
        datasets = parse_datasets(hjson.loads(text, object_pairs_hook=without_repeats))
    except hjson.HjsonDecodeError as error:
        raise CorpusError(f"this is not valid JSON: {error.msg}.", path, error.lineno) from None
    except RecursionError:
        raise CorpusError("this is nested too deeply to be a dataset configuration.", path) from None
    except ValueError as error:
        raise CorpusError(str(error), path) from None
    for name, dataset in datasets.items():
        for key in ("train_data_path", "dev_data_path"):
            if (given := getattr(dataset, key)) is not None:
                own = Path(given).expanduser()
                # MaChAmp looks in the working directory.
                if not (found := [place for place in (own, path.parent / own) if place.exists()]):
                    raise CorpusError(f"{name}.{key}: there is no {given} here, or beside this file.", path)
                if "${" in str(found[0].resolve()):
                    raise CorpusError(
                        "a spaCy config would take the ${ in this path for a variable.", found[0]
                    )
                setattr(dataset, key, str(found[0].resolve()))
    return datasets
