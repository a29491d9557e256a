"""Label Studio's JSON: tasks with labelled regions, and relations between the regions."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..json_files import Json, other_fields, parse_objects, write_list
from ..links import Link, add_links, clusters_of, links_of
from ..losses import TOKEN_LAYERS, Layer
from ..raw_text import check_quote, from_text
from ..record import Mention, Record
from ..source import Source
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.SENTENCES, Layer.EVIDENCE)
# The relation that joins mentions of one entity, and the label of a relation that was given none.
COREFERENCE = "COREF"
UNLABELLED = "RELATED"


def read(source: Source) -> Iterator[Record]:
    def parse(task: Json, fallback_id: str) -> Record:
        data = task["data"]
        key = _text_field(data)
        finished = [one for one in task.get("annotations") or () if not one.get("was_cancelled")]
        # Of several annotators' work, that marked as the ground truth is read, or else the last.
        versions = sorted(finished, key=lambda one: bool(one.get("ground_truth"))) or task.get("predictions")
        results = versions[-1]["result"] if versions else []
        spans, regions = _regions(results, data[key])
        doc_id = data.get("id", task.get("id", fallback_id))
        record = from_text(doc_id, data[key], source.splitter(), spans if versions else None)
        _add_relations(record, [result for result in results if result["type"] == "relation"], regions)
        record.meta = other_fields(data, ("id", key))
        record.unread = {
            "further annotations of the same task": len((versions or [])[1:]),
            "results that are neither labels nor relations": sum(
                r["type"] not in ("labels", "relation") for r in results
            ),
        }
        return record

    return parse_objects(source, parse)


def write(records: Iterable[Record], target: Target) -> None:
    def tasks() -> Iterator[Json]:
        for record in records:
            target.left_out["scores of relations"] += sum(r.score is not None for r in record.relations or ())
            yield _task(record)

    write_list(target.open(target.path), tasks())


def _text_field(data: Json) -> str:
    fields = (
        ["text"]
        if "text" in data
        else [k for k, value in data.items() if isinstance(value, str) and k != "id"]
    )
    if len(fields) != 1:
        raise ValueError(f"cannot tell which of the fields {list(data)} is the text; name it 'text'")
    return fields[0]


def _regions(results: list[Json], text: str) -> tuple[list[Mention], dict[str, int]]:
    spans: list[Mention] = []
    regions = {}
    for result in results:
        if result["type"] == "labels":
            value = result["value"]
            # The editor quotes a line break as a backslash and an n.
            if value.get("text") != text[value["start"] : value["end"]].replace("\n", "\\n"):
                check_quote(text, value["start"], value["end"], value.get("text"))
            regions[result.get("id", "")] = len(spans)
            score = None if result.get("score") is None else float(result["score"])
            spans += (
                Mention(value["start"], value["end"], label, score=score) for label in value["labels"] or [""]
            )
    return spans, regions


def _add_relations(record: Record, results: list[Json], regions: dict[str, int]) -> None:
    links: list[Link] = []
    for result in results:
        if not {result["from_id"], result["to_id"]} <= regions.keys():
            raise ValueError(
                f"the relation from {result['from_id']} to {result['to_id']} names no labelled region"
            )
        ends = regions[result["from_id"]], regions[result["to_id"]]
        directions = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.get("direction", ""), [ends])
        links += (Link(*pair, label) for label in result.get("labels") or [UNLABELLED] for pair in directions)
    clusters = [link[:2] for link in links if link.label == COREFERENCE]
    add_links(record, clusters or None, [link for link in links if link.label != COREFERENCE] or None)


def _task(record: Record) -> Json:
    text, starts, ends = record.text()
    task: Json = {"data": {"text": text, "id": record.id} | other_fields(record.meta, ("text", "id"))}
    if (mentions := record.all_mentions()) is None:
        return task
    results: list[Json] = []
    for index, (first, end, label, _, score) in enumerate(mentions):
        value = {"start": starts[first], "end": ends[end - 1], "text": text[starts[first] : ends[end - 1]]}
        results.append({"id": f"m{index}", "type": "labels", "from_name": "label", "to_name": "text"})
        results[-1] |= {"value": value | {"labels": [label]}} | ({} if score is None else {"score": score})
    chains = [
        Link(*pair, COREFERENCE) for cluster in clusters_of(record).values() for pair in pairwise(cluster)
    ]
    results += (
        {
            "type": "relation",
            "from_id": f"m{head}",
            "to_id": f"m{tail}",
            "direction": "right",
            "labels": [label],
        }
        for head, tail, label in (*chains, *links_of(record))
    )
    # Predictions open in the editor as suggestions to correct, and annotations as finished work.
    is_predicted = any(mention.score is not None for mention in mentions)
    return task | {"predictions" if is_predicted else "annotations": [{"result": results}]}
