import hashlib
import runpy
from pathlib import Path

import pytest
import srsly

checked = runpy.run_path(Path(__file__).parents[2] / "scripts/check_assets.py")["checked"]


def test_only_the_right_file_passes(tmp_path):
    asset = {"dest": "assets/downloads/news/a.txt", "checksum": hashlib.md5(b"right").hexdigest()}
    srsly.write_yaml(project := tmp_path / "project.yml", {"assets": [asset]})
    (tmp_path / "news").mkdir()
    with pytest.raises(SystemExit, match="is missing"):
        checked(tmp_path, "news", project)
    (tmp_path / "news/a.txt").write_bytes(b"wrong")
    with pytest.raises(SystemExit, match="does not have the checksum"):
        checked(tmp_path, "news", project)
    (tmp_path / "news/a.txt").write_bytes(b"right")
    assert checked(tmp_path, "news", project) == tmp_path / "news"
    with pytest.raises(SystemExit, match="lists no asset"):
        checked(tmp_path, "new", project)
