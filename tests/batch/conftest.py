import pytest


@pytest.fixture(scope="session")
def model(trained, tmp_path_factory):
    trained.to_disk(folder := tmp_path_factory.mktemp("model"))
    return folder
