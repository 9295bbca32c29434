# shellcheck shell=bash disable=SC2034
# What the other scripts share: the packages that each job needs, and how to get them. All talk goes to standard error.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

core_packages=(g++ cmake ninja-build libboost-fiber-dev libconcurrentqueue-dev nlohmann-json3-dev libspdlog-dev
  libcli11-dev libyaml-cpp-dev libsqlite3-dev libabsl-dev libhwy-dev tzdata)
storm_packages=(pkg-config libthrift-dev thrift-compiler libzip-dev libssl-dev)
ui_packages=(pkg-config libboost-url-dev libgraphviz-dev)
connector_packages=(pkg-config libsimdjson-dev zlib1g-dev libzstd-dev librdkafka-dev libpcre2-dev libhiredis-dev libboost-url-dev)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev libtbb-dev python3-venv git gdb)
jdk=default-jdk-headless  # With it, the client for Storm gets its bridge.
java_packages=("$jdk" maven procps)

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# alone COMMAND...: scripts may run side by side, but only one of them installs at a time.
alone() {
  mkdir -p "$root/build"
  (flock 9 && "$@") 9>"$root/build/installing.lock"
}

has() { command -v "$1" >/dev/null; }
is_debian_12() { grep -qs '^12\.' /etc/debian_version; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    echo "This user is not root, and there is no sudo." >&2
    return 1
  fi
}

# For each package manager: whether a package is installed, and how to install several.
apt_has() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]]; }
apt_install() {
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}
dnf_has() { rpm -q --whatprovides "$1"; }
dnf_install() { as_root dnf install -y -q "$@"; }
pacman_has() { pacman -T "$1"; }
# The package lists are not refreshed, because Arch supports that only as part of upgrading the whole system.
pacman_install() { as_root pacman -S --needed --noconfirm "$@"; }

# package_name PACKAGE COLUMN: prints the name that the column of packages.txt has for the package.
package_name() {
  awk -v name="$1" -v column="$2" '$1 == name && $column != "=" { name = $column; exit } END { print name }' \
    "$root/scripts/packages.txt"
}

# need PACKAGE...: installs those that are missing. It takes the names that Debian 13 and Ubuntu use. A package that it
# has no way to install is only named, and the script goes on in case the package is there by other means.
need() {
  local manager column package name missing=()
  if has apt-get && is_debian_12; then
    manager=apt column=2
  elif has apt-get; then
    manager=apt column=1
  elif has dnf; then
    manager=dnf column=3
  elif has pacman; then
    manager=pacman column=4
  else
    echo "There is no apt, dnf or pacman. This needs what Debian calls: $*" >&2
    return
  fi

  for package in "$@"; do
    name=$(package_name "$package" "$column")
    if "${manager}_has" "${name#AUR:}" &>/dev/null; then continue; fi
    if [[ $name == AUR:* ]]; then
      echo "This needs ${name#AUR:}, which you must install from the AUR." >&2
    elif [[ " ${missing[*]} " != *" $name "* ]]; then
      missing+=("$name")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with $manager: ${missing[*]}" >&2
  alone "${manager}_install" "${missing[@]}" </dev/null >&2 || die "install these packages first: ${missing[*]}"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || die "failed: $*"$'\n'"$output"
}

# run_ninja FOLDER [TARGET...]: shows ninja's progress. It drops the lines that ninja prints even with nothing to build.
run_ninja() {
  ninja -C "$1" -j "$(nproc)" "${@:2}" </dev/null 2>&1 |
    sed -u -E '/^ninja: (Entering directory|no work to do)|Re-checking globbed directories/d' >&2 ||
    die "the build in $1 failed"
}

need_python_tools() { alone install_python_tools; }
install_python_tools() {
  cmp -s "$root/scripts/requirements.txt" "$root/build/venv/requirements.txt" && return
  echo "Installing Python packages into build/venv" >&2
  quietly python3 -m venv "$root/build/venv"
  quietly "$root/build/venv/bin/pip" install -r "$root/scripts/requirements.txt"
  cp "$root/scripts/requirements.txt" "$root/build/venv/"
}

need_node_tools() {
  local major
  major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null || echo 0)
  ((major >= 18)) || need nodejs npm
  [[ -d $root/tests/browser/node_modules ]] || quietly npm ci --prefix "$root/tests/browser"
}

# build PRESET [TARGET...]
build() {
  need "${core_packages[@]}" "${storm_packages[@]}" "${ui_packages[@]}" "${connector_packages[@]}" "${test_packages[@]}"
  need_python_tools
  quietly cmake -S "$root" --preset "$1"
  run_ninja "$root/build/$1" "${@:2}"
}

# build_for_use NAME TARGET [ARGUMENT...]: builds a program in build/NAME, without the tests. The dashboard and the
# client for Storm are added when the program's arguments first ask for them. The variable barely_optimized may list
# libraries that the program spends little time in.
build_for_use() {
  local folder=$root/build/$1 target=$2 packages=("${core_packages[@]}") storm ui configured argument
  grep -qs 'TEACUP_STORM:BOOL=ON' "$folder/CMakeCache.txt" && storm=ON || storm=OFF
  grep -qs 'TEACUP_UI:BOOL=ON' "$folder/CMakeCache.txt" && ui=ON || ui=OFF
  configured=$storm$ui
  for argument in "${@:3}"; do
    case ${argument%%=*} in
      --ui) ui=ON packages+=("${ui_packages[@]}") ;;
      --submit | --nimbus | --list | --info | --activate | --deactivate | --rebalance | --kill)
        storm=ON packages+=("${storm_packages[@]}" "$jdk") ;;
    esac
  done

  need "${packages[@]}"
  mkdir -p "$folder"
  (
    flock 9
    if [[ ! -e $folder/built || $configured != "$storm$ui" ]]; then
      echo "Configuring build/$1" >&2
      # -O3 would take a tenth longer to compile, and word count would be no faster.
      quietly cmake -S "$root" -B "$folder" -G Ninja -DTEACUP_STORM="$storm" -DTEACUP_UI="$ui" \
        -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DTEACUP_BARELY_OPTIMIZED="${barely_optimized-}"
    fi
    run_ninja "$folder" "$target"
    touch "$folder/built"
  ) 9>"$folder/lock"
}

# Installs the newest compiler and libraries of conda-forge in build/conda, or brings them up to date. Without a lowest
# version, the solver takes an old spdlog for the sake of the latest fmt.
need_newest() {
  has micromamba || die "this needs micromamba: https://mamba.readthedocs.io"
  echo "Fetching the newest compiler and libraries from conda-forge" >&2
  local verb=create
  [[ -d $root/build/conda/conda-meta ]] && verb=update
  quietly micromamba "$verb" -y -p "$root/build/conda" --override-channels -c conda-forge gxx cmake ninja pkg-config \
    libboost-devel fmt 'spdlog>=1.17' yaml-cpp libthrift thrift-compiler nlohmann_json cli11 libsqlite \
    libzip openssl graphviz gtest benchmark rapidcheck expat zlib zstd simdjson librdkafka pcre2 libhiredis libabseil libhwy
}

# Builds the Java programs that run on Apache Storm, and fetches Storm into build/java/lib. With "flink", the same for
# Flink, in build/flink.
# shellcheck disable=SC2120
build_java() {
  need "${java_packages[@]}"
  quietly mvn -B -f "$root/bench/${1-storm}/pom.xml" package
}

# The last release, whose examples and their tests must keep working.
released=779d348

# Unpacks the last release from the git history into build/released/source.
need_released_source() {
  local folder=$root/build/released
  [[ $(cat "$folder/commit" 2>/dev/null) == "$released" ]] && return
  git -C "$root" cat-file -e "$released^{commit}" 2>/dev/null ||
    die "this needs commit $released of the git history; a shallow clone gets it with git fetch --unshallow"
  rm -rf "$folder"
  mkdir -p "$folder/source"
  git -C "$root" archive "$released" | tar -x -C "$folder/source"
  echo "$released" >"$folder/commit"
}

# build_project SOURCE FOLDER [SETTING...]: any CMake project.
build_project() {
  quietly cmake -S "$1" -B "$2" -G Ninja "${@:3}"
  run_ninja "$2"
}
