"""What the scripts say on systems whose packages they do not install."""

import pytest
from programs import ROOT, run

# Whatever this system has, the other's package manager finds nothing.
PRELUDE = 'source "$0"; dpkg() { false; }; rpm() { false; }; pacman() { false; }; '


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("linuxmint ubuntu debian", ["apt-get install g++ cmake ninja-build libboost-fiber-dev "]),
        ("fedora", ["dnf install gcc-c++ cmake ninja-build boost-devel ", " yaml-cpp-devel "]),
        ("arch", ["pacman -S gcc cmake ninja boost nlohmann-json ", "From the AUR, it needs: concurrentqueue\n"]),
        ("gentoo", ["the equivalents of Debian's g++ cmake"]),
    ],
)
def test_packages_have_each_systems_own_names(system, words):
    said = run(
        "bash", "-c", PRELUDE + 'name_packages "$1" "${core_packages[@]}"', ROOT / "scripts/common.sh", system
    )
    assert said.returncode == 0 and [part for part in words if part not in said.stderr] == []


def test_each_library_that_a_script_needs_has_its_names():
    groups = " ".join(f'"${{{group}_packages[@]}}"' for group in ["core", "storm", "ui", "connector", "test"])
    needed = run("bash", "-c", f"{PRELUDE}echo {groups}", ROOT / "scripts/common.sh").stdout.split()
    named = [line.split()[0] for line in (ROOT / "scripts/packages.txt").read_text().splitlines()]
    assert {name for name in needed if name not in named} == {"cmake", "git", "gdb"}
