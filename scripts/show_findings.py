"""Print the main entities and relations of an annotated corpus."""

from pathlib import Path

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

import nlpfcis

ROWS = 12


def main(path: Path) -> None:
    console = Console()
    for doc in nlpfcis.read(path):
        entities = {entity.id: entity for entity in doc._.entities if entity.label != "Generic"}
        table = Table("entity", "type", "mentions", title="Main entities")
        for entity in sorted(entities.values(), key=lambda entity: -len(entity.mentions))[:ROWS]:
            table.add_row(Text(entity.name), Text(entity.label), str(len(entity.mentions)))
        console.print(table)

        sentences = list(doc.sents)
        relations = [fact for fact in doc._.relations if fact.head in entities and fact.tail in entities]
        table = Table(
            "head", "relation", "tail", "score", "evidence", title="Main relations", show_lines=True
        )
        for fact in sorted(relations, key=lambda fact: -fact.score)[:ROWS]:
            evidence = " ".join(sentences[index].text.strip() for index in fact.evidence)
            cells = (
                entities[fact.head].name,
                fact.label,
                entities[fact.tail].name,
                f"{fact.score:.2f}",
                evidence,
            )
            table.add_row(*map(Text, cells))
        console.print(table)


if __name__ == "__main__":
    typer.run(main)
