import random
import subprocess
from collections import Counter

import pytest
from programs import WORDCOUNT, output, refusal


def expected(text):
    counts = sorted(Counter(text.split()).items(), key=lambda entry: (-entry[1], entry[0]))
    return b"".join(b"%s\t%d\n" % entry for entry in counts)


def count(data, *flags):
    return output(WORDCOUNT, "-", *flags, input=data, text=False)


def prose(words):
    chance = random.Random(1)
    vocabulary = [chance.randbytes(chance.randint(1, 30)) for _ in range(5000)]
    return b" ".join(chance.choices(vocabulary, weights=[1 / rank for rank in range(1, 5001)], k=words))


@pytest.mark.parametrize("flags", [[], ["--ack"], ["--ack", "-c", "topology.workers=3"], ["--seed", "1"]])
@pytest.mark.parametrize("api", [[], ["--streams"]])
def test_any_bytes_count_as_an_independent_counter_has_it(flags, api):
    text = prose(100_000)
    assert count(text, *flags, *api) == expected(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_way_a_text_was_saved_does_not_matter(encoding, newline):
    text = "naïve 😀\n\ntea\tnaïve " * 9000 + "last"
    mark = "\ufeff" if "16" in encoding else ""
    saved = (mark + text.replace("\n", newline)).encode(encoding)
    assert count(saved) == count(saved, "--streams") == expected(text.encode())


@pytest.mark.parametrize("api", [[], ["--streams"]])
def test_nothing_and_one_huge_word(api):
    assert count(b"", *api) == count(b"\xef\xbb\xbf", *api) == b""
    assert count(b"x" * 20_000_000, *api) == b"x" * 20_000_000 + b"\t1\n"


def test_built_in_sentences_and_top():
    assert output(WORDCOUNT, "--top", "2") == output(WORDCOUNT, "--top", "2", "--streams") == "i\t3\ndog\t2\n"


def test_bad_input_gets_one_line(tmp_path):
    assert "No such file" in refusal(WORDCOUNT, tmp_path / "missing")
    assert "Is a directory" in refusal(WORDCOUNT, tmp_path)
    assert "--frob" in refusal(WORDCOUNT, "--frob")
    assert "whole number" in refusal(WORDCOUNT, "--top", "-1")
    assert "topology.workers" in refusal(WORDCOUNT, "-c", "topology.workers=many")
    assert "--seed" in refusal(WORDCOUNT, "--seed", "x")


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([WORDCOUNT], stdout=full, stderr=subprocess.DEVNULL, stdin=subprocess.DEVNULL).returncode
            == 1
        )
