"""Builds tests/outside/project."""

import os

from programs import ROOT, output

PROJECT = ROOT / "tests/outside/project"


def build_and_run(folder, *settings):
    output("cmake", "-S", PROJECT, "-B", folder, "-G", "Ninja", *settings)
    output("ninja", "-C", folder, "-j", os.cpu_count(), "outside")
    return output(folder / "outside")
