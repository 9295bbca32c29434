import os

import pytest
from programs import SUBJECT, output
from servers import kafka, redis, topic

__all__ = ["kafka", "redis", "topic"]


@pytest.fixture(scope="session")
def nimbus():
    """From scripts/storm-cluster start."""
    return os.environ["TEACUP_NIMBUS"]


@pytest.fixture
def storm(nimbus):
    """Runs a program against Nimbus. Whatever is still on the cluster afterwards is killed."""

    def call(*command, program=SUBJECT):
        return output(program, *command, "--submit", nimbus)

    yield call
    for row in call("--list").splitlines()[1:]:
        call("--kill", row.split()[0], "--wait-secs", "0")
