"""teacup run --submit."""

from flux import SHELL_BOLT, SHELL_SPOUT, made, write_flux
from programs import PYTHON, ROOT, TEACUP, eventually, lines_of

SPOUT = """
import pystorm
class Lines(pystorm.Spout):
    lines = ["a b", "a"]
    def next_tuple(self):
        if self.lines: self.emit([self.lines.pop()])
Lines().run()
"""


def test_a_python_topology_runs_on_storm(storm, tmp_path):
    (tmp_path / "lines.py").write_text(SPOUT)
    row = {
        "lines": made(SHELL_SPOUT, [str(PYTHON), "lines.py"], ["line"]),
        "split": made(SHELL_BOLT, [str(PYTHON), str(ROOT / "examples/python/split.py")], ["word"]),
        "out": made("teacup.FileSink", str(tmp_path / "words.txt")),
    }
    storm("run", write_flux(tmp_path / "flux.yaml", row), program=TEACUP)
    eventually(lambda: sorted(lines_of(tmp_path / "words.txt")) == ["a", "a", "b"])
