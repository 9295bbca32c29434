"""What cannot run on Apache Storm is refused before any connection."""

import pytest
from programs import BUILD, SUBJECT, run

HAS_BRIDGE = any((BUILD / "localcluster/storm").rglob("bridge.jar"))
SQLITE = ["-c", "topology.state.provider=sqlite", "-c", "topology.state.provider.config=unused.db"]


def problems(*arguments):
    result = run(SUBJECT, *arguments, "--submit", "--validate")
    assert (result.returncode == 0) == ("is valid" in result.stdout)
    return "" if result.returncode == 0 else result.stderr


def test_what_has_no_meaning_between_machines():
    assert '"calls" is a spout of a LocalDRPC' in problems("remote-calls")
    assert "gray upgrade" in problems("invalid", "none", "-c", "topology.upgrade=true")


def test_what_the_multilang_route_lacks():
    found = problems("twin", "unused", *(["-c", "teacup.storm.route=multilang"] if HAS_BRIDGE else []))
    assert all(part in found for part in ['"state" is a stateful', '"event" is a windowed', "by partialKey"])
    assert ("without a JDK" in found) == (not HAS_BRIDGE)
    assert (problems("twin", "unused", "-c", "teacup.storm.route=bridge") == "") == HAS_BRIDGE


@pytest.mark.skipif(not HAS_BRIDGE, reason="this build has no bridge")
def test_state_that_would_not_outlive_a_worker():
    assert "local SQLite file" in problems("operators", "unused", "1", *SQLITE)
    assert problems("operators", "unused", "1", *SQLITE, "-c", "topology.workers=1") == ""
    assert "state is in memory" in problems("operators", "unused", "1", "-", "-c", "teacup.guarantee=exactly-once")
