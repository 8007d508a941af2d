import pytest

from cppkit_plugins.judges.local import LocalJudge
from cppkit_plugins.models.sentence_encoder import SentenceEncoder


@pytest.fixture(scope="session")
def encoder():
    return SentenceEncoder(device="cpu")


@pytest.fixture(scope="session")
def local(encoder):
    return LocalJudge(encoder=encoder)
