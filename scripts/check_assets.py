"""Fail unless downloads have the checksums in project.yml.

`spacy project assets` reports a wrong checksum, but keeps the file and succeeds.
"""

import hashlib
import sys
from pathlib import Path

import srsly
import typer

PROJECT = Path("project.yml")
DOWNLOADS = "assets/downloads"


def main(downloads: Path, names: list[str], project: Path = PROJECT) -> None:
    """Check the assets under each of NAMES, which are files or folders in DOWNLOADS."""
    for name in names:
        checked(downloads, name, project)


def checked(downloads: Path, name: str, project: Path = PROJECT) -> Path:
    """The path of a downloaded file or folder, once every asset in it has proved right."""
    wanted = Path(DOWNLOADS, name)
    assets = [
        asset for asset in srsly.read_yaml(project)["assets"] if Path(asset["dest"]).is_relative_to(wanted)
    ]
    if not assets:
        sys.exit(f"{project} lists no asset at {wanted}.")
    for asset in assets:
        path = downloads / Path(asset["dest"]).relative_to(DOWNLOADS)
        if not path.is_file():
            sys.exit(f"{path} is missing. Run `spacy project assets`, or name a folder with --vars.data.")
        with path.open("rb") as file:
            if hashlib.file_digest(file, "md5").hexdigest() != asset.get("checksum"):
                sys.exit(f"{path} does not have the checksum in {project}. Delete it and fetch it again.")
    return downloads / name


if __name__ == "__main__":
    typer.run(main)
