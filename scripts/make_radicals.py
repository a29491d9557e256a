"""Make the table of radicals and components from Unicode's Unihan database.

python scripts/make_radicals.py /usr/share/unicode    # the folder of Debian's unicode-data
"""

import bz2
import gzip
import sys
from pathlib import Path

from nlpfcis.components.mentions.radicals import TABLE


def read_field(path: Path, name: str) -> dict[str, str]:
    with bz2.open(path, "rt", encoding="utf-8") as file:
        rows = (line.rstrip("\n").split("\t") for line in file if line.startswith("U+"))
        return {chr(int(code[2:], 16)): value.split()[0] for code, field, value in rows if field == name}


def main(folder: Path) -> None:
    radicals = read_field(folder / "Unihan_IRGSources.txt.bz2", "kRSUnicode")
    components = read_field(folder / "Unihan_DictionaryLikeData.txt.bz2", "kCangjie")
    lines = []
    for character, code in sorted(radicals.items()):
        # "149'.7" is the simplified form of radical 149, and seven more strokes.
        radical = code.split(".")[0].rstrip("'")
        lines.append(f"{character}\t{radical}\t{components.get(character, '')}\n")
    TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
