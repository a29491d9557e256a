"""GraphML for Gephi, Cytoscape or networkx: a node an entity and an edge a relation."""

import re
from collections.abc import Iterable
from itertools import count
from xml.sax.saxutils import escape

from ..losses import TOKEN_LAYERS, Layer
from ..record import Mention, Record
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.META)
# Graph tools display `label`, so for a node that is the entity's name.
_KEYS = {
    "node": {
        "label": "string",
        "type": "string",
        "document": "string",
        "entity": "string",
        "mentions": "int",
    },
    "edge": {"label": "string", "score": "double", "evidence": "string"},
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(records: Iterable[Record], target: Target) -> None:
    file = target.open(target.path)
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            file.write(f'<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('<graph edgedefault="directed">\n')
    numbers = count()
    for record in records:
        entities: dict[str | int, list[Mention]] = {}
        for index, mention in enumerate(record.all_mentions() or ()):
            entities.setdefault(mention.entity or index, []).append(mention)
        nodes = {key: f"n{next(numbers)}" for key in entities}
        for key, mentions in entities.items():
            values = (*record.name_of(mentions), record.id, mentions[0].entity, len(mentions))
            file.write(f'<node id="{nodes[key]}">{_data("node", values)}</node>\n')
        sids = record.sentence_ids()
        for relation in record.relations or ():
            data = _data(
                "edge", (relation.label, relation.score, ",".join(sids[s] for s in relation.evidence))
            )
            file.write(
                f'<edge source="{nodes[relation.head]}" target="{nodes[relation.tail]}">{data}</edge>\n'
            )
    file.write("</graph>\n</graphml>\n")


def _data(owner: str, values: tuple[object, ...]) -> str:
    texts = {name: _NOT_XML.sub("\ufffd", str(v)) for name, v in zip(_KEYS[owner], values, strict=True) if v}
    return "".join(f'<data key="{owner}_{name}">{escape(text)}</data>' for name, text in texts.items())
