"""The installed libraries, be they static or shared."""

import os

import pytest
from programs import BUILD, ROOT, output, run
from projects import PROJECT, build_and_run


@pytest.fixture
def prefix(tmp_path):
    output("cmake", "--install", BUILD, "--prefix", tmp_path / "installed")
    return (tmp_path / "installed").rename(tmp_path / "moved")


def test_find_package(prefix, tmp_path):
    assert build_and_run(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}") == "30\n"


def test_pkg_config(prefix, tmp_path):
    found = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = output("pkg-config", "--cflags", "--libs", "teacup-testkit", "teacup-storm", "teacup-ui", env=found)
    libraries = output("pkg-config", "--variable=libdir", "teacup", env=found).strip()
    program = tmp_path / "outside"
    output("g++", "-std=c++20", PROJECT / "main.cpp", *flags.split(), f"-Wl,-rpath,{libraries}", "-o", program)
    result = run(program, "--ui", "0", "--for", "0.01")
    assert result.stdout == "30\n" and "http://127.0.0.1:" in result.stderr


def test_word_count(prefix):
    assert output(prefix / "bin/teacup-wordcount", "--top", "1") == "i\t3\n"


def test_the_command_and_a_program_that_adds_to_it(prefix, tmp_path):
    assert "teacup.FileSpout" in output(prefix / "bin/teacup", "classes")
    found = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = output("pkg-config", "--cflags", "--libs", "teacup-command", env=found).split()
    libraries = output("pkg-config", "--variable=libdir", "teacup", env=found).strip()
    source = ROOT / "examples/flux/own_classes.cpp"
    output("g++", "-std=c++20", source, *flags, f"-Wl,-rpath,{libraries}", "-o", tmp_path / "own")
    assert "com.example.Repeat" in output(tmp_path / "own", "classes")
