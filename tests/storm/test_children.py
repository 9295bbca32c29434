"""Components written with Storm's own libraries for Python and Node."""

import os
import shutil
from collections import Counter

import pytest
from programs import PYTHON, ROOT, SUBJECT, output

CHILDREN = ROOT / "tests/storm/children"
PYTHON_CHILD, NODE_CHILD = [PYTHON, CHILDREN / "split.py"], ["node", CHILDREN / "split.cjs"]
WORDS = Counter(f"{letter}{line}" for line in range(60) for letter in "abé")


@pytest.fixture
def words_through(tmp_path):
    # Inside the checkout, Node would take the library for an ES module.
    libraries = str(shutil.copytree(ROOT / "build/java/multilang/resources", tmp_path / "resources"))
    environment = os.environ | {"PYTHONPATH": libraries, "NODE_PATH": libraries}
    return lambda *arguments: Counter(output(SUBJECT, *arguments, env=environment, timeout=240).split())


@pytest.mark.parametrize("mode", [[], ["--seed", "1"]])
@pytest.mark.parametrize(
    ("child", "kind", "ackers"),
    [
        *[(PYTHON_CHILD, "basic", ackers) for ackers in (0, 1)],
        (PYTHON_CHILD, "silent", 0),
        *[(NODE_CHILD, kind, ackers) for kind in ("at-once", "later") for ackers in (0, 1)],
    ],
)
def test_a_bolt_loses_nothing(words_through, child, kind, ackers, mode):
    assert words_through("through-child", *child, kind, "-c", f"topology.acker.executors={ackers}", *mode) == WORDS


@pytest.mark.parametrize("mode", [[], ["--seed", "1"]])
@pytest.mark.parametrize("child", [PYTHON_CHILD, NODE_CHILD], ids=["python", "node"])
def test_a_spout_gets_each_ack(words_through, child, mode):
    assert words_through("from-child", *child, "spout", *mode) == Counter(str(n) for n in range(20))
