"""Short ways to run commands in tests."""

from typer.testing import CliRunner

from nlpfcis.cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def files(folder):
    """The outputs in a folder, which do not include its journal."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != ".nlpfcis-done")
