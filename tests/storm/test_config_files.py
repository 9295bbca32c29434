"""Config files, as Storm's own reader takes them."""

import json
import random
import re
import zipfile

from programs import ROOT, WORDCOUNT, output, run

JAVA = ROOT / "build/java"
PIECES = [*"0 1 7 9 59 60 0x 0b 0o f _ . : - + e E e+1 ~".split(), "null", "yes", "Off", "y"]


def test_generated_scalars_get_storms_values(tmp_path):
    chance = random.Random(1)
    plain = ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(12_000)]
    tagged = [f"!!{tag} {text}" for tag in ["int", "float", "str"] for text in ["4", "-010", "0x10", "'7'", "1_0"]]
    scalars = sorted({*plain, *tagged, "{a: 1, a: 2}", "{<<: [{a: 1}, {a: 2, b: 2}], c: 3}"})
    verdicts = output("java", "-cp", f"{JAVA}/classes:{JAVA}/lib/*", "YamlJudge", input="\n".join(scalars))
    storms = {
        text: json.loads(said)
        for text, said in zip(scalars, verdicts.splitlines(), strict=True)
        if said != "refused"
    }
    # An infinite number, which the judge prints as null, is not a config value.
    storms = {text: value for text, value in storms.items() if value is not None or text in ("~", "null")}
    (tmp_path / "a.yaml").write_text("".join(f"key{index}: {text}\n" for index, text in enumerate(storms)))
    printed = dict(
        re.findall(
            r"^key(\d+): (.*)  # ", output(WORDCOUNT, "--config", tmp_path / "a.yaml", "--print-config"), re.M
        )
    )
    ours = {text: json.loads(printed.get(str(index), "null")) for index, text in enumerate(storms)}
    assert len(storms) > 4000
    assert {text: (value, ours[text]) for text, value in storms.items() if repr(value) != repr(ours[text])} == {}


def test_storms_own_defaults_give_one_warning(tmp_path):
    defaults = zipfile.ZipFile(next((JAVA / "lib").glob("storm-client-*.jar"))).extract("defaults.yaml", tmp_path)
    result = run(WORDCOUNT, "--config", defaults, "--top", "1")
    assert result.stdout == "i\t3\n" and result.stderr.count("warning") == 1, result.stderr
