import shutil

import pytest
from corpus import write_corpus


@pytest.fixture(scope="package")
def pristine(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture
def folder(pristine, tmp_path):
    """Its name has spaces and letters that are not Latin, so every use of it tries those too."""
    return shutil.copytree(pristine, tmp_path / "мои файлы 衣服 [1]")
