"""SQuAD's JSON: for each text, a question a label, with the mentions as its answers."""

from collections.abc import Iterable, Iterator

from ..json_files import Json, parse_objects, write_list
from ..losses import TOKEN_LAYERS, Layer
from ..raw_text import check_quote, from_text
from ..record import Mention, Record
from ..source import Source
from ..spool import Spool
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.SENTENCES, Layer.META, Layer.COREFERENCE, Layer.SCORES, Layer.RELATIONS)


def read(source: Source) -> Iterator[Record]:
    def parse(data: Json, fallback_id: str) -> Iterator[Record]:
        for article_number, article in enumerate(data["data"], 1):
            title = article.get("title") or f"{fallback_id}-{article_number}"
            for number, paragraph in enumerate(article["paragraphs"], 1):
                doc_id = f"{title}-{number}" if len(article["paragraphs"]) > 1 else title
                try:
                    yield from_text(doc_id, paragraph["context"], source.splitter(), _answers(paragraph))
                except ValueError as error:
                    raise ValueError(f"{doc_id}: {error}") from None

    return parse_objects(source, parse)


def write(records: Iterable[Record], target: Target) -> None:
    # Every text is asked about every label, so the labels must be known first.
    spool = Spool()
    labels: set[str] = set()
    for record in records:
        labels.update(mention.label for mention in record.all_mentions() or ())
        spool.add(record)
    file = target.open(target.path)
    file.write('{"version": "v2.0", "data": ')
    write_list(file, (_article(record, sorted(labels)) for record in spool))
    file.write("}\n")


def _answers(paragraph: Json) -> list[Mention] | None:
    spans = set()
    for question in paragraph["qas"]:
        for answer in question["answers"]:
            start, end = answer["answer_start"], answer["answer_start"] + len(answer["text"])
            check_quote(paragraph["context"], start, end, answer["text"])
            spans.add(Mention(start, end, question.get("label") or question["question"]))
    return sorted(spans) if paragraph["qas"] else None


def _article(record: Record, labels: list[str]) -> Json:
    text, starts, ends = record.text()
    mentions = record.all_mentions()
    answers: dict[str, list[Json]] = {} if mentions is None else {label: [] for label in labels}
    for start, end, label, *_ in mentions or ():
        answers[label].append({"text": text[starts[start] : ends[end - 1]], "answer_start": starts[start]})
    questions = [
        {
            "id": f"{record.id}:{label}",
            "question": label,
            "label": label,
            "answers": found,
            "is_impossible": not found,
        }
        for label, found in answers.items()
    ]
    return {"title": record.id, "paragraphs": [{"context": text, "qas": questions}]}
