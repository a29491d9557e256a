"""The file that gives `mrc_ner` a question for each label."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import yaml

from ..corpus.errors import CorpusError

_NO_KEY = re.compile(r"[:=]|^[@#;[]")


def read_questions(path: Path, labels: Collection[str]) -> dict[str, str]:
    """YAML or JSON that maps some of `labels` to their questions."""
    try:
        # As nodes, all values are strings: the label NO stays a label, and a repeated one can be seen.
        root = yaml.compose(path.read_text("utf-8-sig").expandtabs(), yaml.BaseLoader)
    except UnicodeDecodeError:
        raise CorpusError("this is not UTF-8. Save it in that encoding.", path) from None
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it cannot be read")
        remedy = "Write `LABEL: question`, with the question in quotes if it has a colon."
        cause = f"this is neither YAML nor JSON: {problem}. {remedy}"
        raise CorpusError(cause, path, mark and mark.line + 1) from None
    form = "expected a label and its question, as in `PER: Which people are named?`."
    if not isinstance(root, yaml.MappingNode):
        raise CorpusError(form, path)
    questions: dict[str, str] = {}
    for key, value in root.value:
        line = key.start_mark.line + 1
        is_text = isinstance(key.value, str) and isinstance(value.value, str)
        if not is_text or value.value.strip() in ("", "null", "~"):
            raise CorpusError(form, path, line)
        label = _label(_joined(key.value), labels, path, line)
        if _NO_KEY.search(label):
            cause = (
                f"a spaCy config cannot hold a question for the label {label!r}. Leave it out, or rename it."
            )
            raise CorpusError(cause, path, line)
        if "${" in value.value:
            raise CorpusError(
                "a spaCy config would take ${ for a variable. Put a space after the $.", path, line
            )
        if label in questions:
            raise CorpusError(f"{label} has two questions. Keep one.", path, line)
        questions[label] = " ".join(_joined(value.value).split())
    return questions


def _label(name: str, labels: Collection[str], path: Path, line: int) -> str:
    alike = [name] if name in labels else [label for label in labels if label.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    close = alike or get_close_matches(name, labels, n=1)
    hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {', '.join(sorted(labels))}."
    raise CorpusError(f"the training data has no label {name!r}. {hint}", path, line)


def _joined(text: str) -> str:
    """JSON escapes a rare character as two surrogates, which YAML leaves apart."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
