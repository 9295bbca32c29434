"""How the scripts install packages, which is tested on mock package managers, and how they show a build."""

import shutil

import pytest
from programs import ROOT, output, run

# Each mock finds the packages in $INSTALLED. An installer records its arguments, and talks on standard output.
QUERY = '[[ " $INSTALLED " == *" ${!#} "* ]]'
INSTALL = 'echo "${0##*/} $*" | tee -a "$HOME/calls"; [[ -z $REFUSE ]]'
MOCKS = {
    "apt": {"apt-get": INSTALL, "dpkg-query": f"{QUERY} && echo installed"},
    "dnf": {"dnf": INSTALL, "rpm": QUERY},
    "pacman": {"pacman": f"if [[ $1 == -T ]]; then {QUERY}; else {INSTALL}; fi"},
    "none": {},
}
APT_INSTALL = "apt-get update -qq\napt-get install -y -qq --no-install-recommends"


@pytest.fixture
def need(tmp_path):
    """Runs `need` on a system with one package manager, and returns the result and the calls that installed."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "calls").touch()
    programs = tmp_path / "bin"
    programs.mkdir()
    for tool in ["awk", "basename", "bash", "dirname", "env", "flock", "mkdir", "tee"]:
        (programs / tool).symlink_to(shutil.which(tool))

    def on(manager, packages, *, debian_12=False, **variables):
        for name, body in {"sudo": 'exec "$@"', **MOCKS[manager]}.items():
            (programs / name).write_text(f"#!{programs}/bash\n{body}\n")
            (programs / name).chmod(0o755)
        script = f'source "$0"; is_debian_12() {{ {str(debian_12).lower()}; }}; need {packages}'
        environment = {"PATH": str(programs), "HOME": str(tmp_path), **variables}
        result = run("bash", "-c", script, tmp_path / "scripts/common.sh", env=environment)
        assert result.stdout == ""
        return result, (tmp_path / "calls").read_text()

    return on


@pytest.mark.parametrize(
    ("manager", "debian_12", "expected"),
    [
        ("apt", True, f"{APT_INSTALL} g++ libboost-fiber1.81-dev libboost-url1.81-dev openjdk-17-jdk-headless\n"),
        ("apt", False, f"{APT_INSTALL} g++ libboost-fiber-dev libboost-url-dev default-jdk-headless\n"),
        ("dnf", False, "dnf install -y -q gcc-c++ boost-devel java-latest-openjdk-devel\n"),
        ("pacman", False, "pacman -S --needed --noconfirm gcc boost jdk17-openjdk\n"),
    ],
)
def test_missing_packages_are_installed_once_by_the_systems_own_names(need, manager, debian_12, expected):
    packages = 'g++ cmake libboost-fiber-dev libboost-url-dev "$jdk"'
    result, calls = need(manager, packages, debian_12=debian_12, INSTALLED="cmake")
    assert result.returncode == 0
    assert calls == expected


@pytest.mark.parametrize("manager", ["apt", "dnf", "pacman"])
def test_nothing_is_said_or_installed_when_every_package_is_there(need, manager):
    result, calls = need(manager, "cmake git", INSTALLED="cmake git")
    assert (result.returncode, result.stderr, calls) == (0, "", "")


@pytest.mark.parametrize("manager", ["apt", "dnf", "pacman"])
def test_a_failed_installation_stops_the_script_and_names_the_packages(need, manager):
    result, _ = need(manager, "cmake git; echo went on", REFUSE="yes")
    assert result.returncode == 1
    assert result.stderr.endswith("install these packages first: cmake git\n")


def test_a_package_of_the_aur_is_only_named(need):
    result, calls = need("pacman", "libconcurrentqueue-dev cmake")
    assert result.returncode == 0
    assert "concurrentqueue, which you must install from the AUR" in result.stderr
    assert calls == "pacman -S --needed --noconfirm cmake\n"


def test_without_a_known_package_manager_the_packages_are_only_named(need):
    result, _ = need("none", "g++ cmake")
    assert result.returncode == 0
    assert result.stderr.endswith("what Debian calls: g++ cmake\n")


def test_each_library_that_a_script_needs_has_its_names():
    groups = " ".join(f'"${{{group}_packages[@]}}"' for group in ["core", "storm", "ui", "connector", "test"])
    needed = run("bash", "-c", f'source "$0"; echo {groups}', ROOT / "scripts/common.sh").stdout.split()
    named = [line.split()[0] for line in (ROOT / "scripts/packages.txt").read_text().splitlines()]
    assert {name for name in needed if name not in named} == {"cmake", "git", "gdb"}


def test_a_build_shows_its_progress_only_when_there_is_something_to_build(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(progress NONE)
        file(GLOB pages CONFIGURE_DEPENDS *.html)
        add_custom_command(OUTPUT tea COMMAND touch tea COMMENT Brewing)
        add_custom_target(good DEPENDS tea)
        add_custom_target(bad COMMAND echo spilt COMMAND false)
    """)
    output("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja")

    def build(target):
        script = 'source "$0"; run_ninja "$@"'
        result = run("bash", "-c", script, ROOT / "scripts/common.sh", tmp_path / "build", target)
        assert result.stdout == ""
        return result.returncode, result.stderr

    # Some versions of ninja count the check of the globs as a step.
    assert build("good") in [(0, "[1/1] Brewing\n"), (0, "[1/2] Brewing\n")]
    assert build("good") == (0, "")
    status, said = build("bad")
    assert status == 1 and "\nspilt\n" in said
