"""The second tier: tests against the makers' code and trained models. See docs/verification.md."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.oracle.remote import Remote, oracle_python
from tests.standins.sopro import write_sopro


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("ALENTO_TEST_DATA"):
        pytest.skip("set ALENTO_TEST_DATA to the folder of published configs and speech clips")
    return Path(os.environ["ALENTO_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def clips(shared):
    found = sorted((shared / "clips").glob("*.flac"))
    assert len(found) == 10
    return found


@pytest.fixture(scope="session")
def oracle():
    if not oracle_python().exists():
        pytest.fail("build the makers' environment first, with tests/oracle/build")
    with Remote(oracle_python()) as remote:
        yield lambda function, *arguments, **keywords: remote(f"tests.oracle.{function}", *arguments, **keywords)


@pytest.fixture(scope="session")
def full_sopro(shared, tmp_path_factory):
    config = json.loads((shared / "facts" / "sopro-config.json").read_text())
    yield (folder := write_sopro(tmp_path_factory.mktemp("full-sopro"), config))
    shutil.rmtree(folder)
