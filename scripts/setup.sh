# Shared by the scripts beside it: enters the repository's root, and says how to install and build.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Every Debian and Ubuntu package that the project needs. The CUDA toolkit is the user's to install.
# shellcheck disable=SC2034
{
  build_packages=(
    cmake
    g++
    libarchive-dev
    libboost-program-options-dev
    libcpp-httplib-dev
    libfmt-dev
    libhdf5-dev
    libhwy-dev
    liblmdb-dev
    libopenmpi-dev
    libsqlite3-dev
    libtbb-dev
    libxxhash-dev
    ninja-build
    nlohmann-json3-dev
    openmpi-bin
    pkgconf
    zlib1g-dev
  )
  test_packages=(libgmock-dev libgtest-dev python3-dev python3-matplotlib python3-venv)
  slurm_packages=(iproute2 jq libpmix-dev slurm-client slurmctld slurmd) # only for tests/slurm/run
  lint_packages=(git jq)
  ci_packages=(dpkg-dev file groff-base ncbi-blast+) # tests that need BLAST+ skip without it
}

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# install_packages PACKAGE... installs those that are missing.
install_packages() {
  command -v apt-get >/dev/null ||
    die "This system has no apt. Install the equivalents of these Debian packages:" "  $*" \
      "Then build with CMake, as docs/install.md describes."

  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local advice=("These packages are missing. Have them installed, then run this again:"
    "  apt-get install ${missing[*]}")
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "${advice[@]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" true || die "${advice[@]}"
  # One unreachable third-party source fails the update, though the others were read.
  "${as_root[@]}" apt-get update -qq || echo "Some package lists were not updated; going on." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" || die "${advice[@]}"
}

# install_python_packages FOLDER REQUIREMENTS keeps a virtual environment there that has just those.
install_python_packages() {
  ! cmp -s "$2" "$1/installed.txt" || return 0
  /usr/bin/python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet --no-compile --requirement "$2"
  cp "$2" "$1/installed.txt"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  # Unlike -G, the variable yields to the generator of a folder that is already configured.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@"
}

# build FOLDER [CMAKE_OPTION...]
build() {
  configure "$1" -DSHARDBLAST_QUICK_BUILD=ON "${@:2}"
  cmake --build "$1" --parallel "$jobs"
}

# search_example PROGRAM FOLDER leaves the example's database and hits.tsv in FOLDER.
search_example() {
  mkdir -p "$2"
  (
    set -x
    "$1" makedb -in examples/proteins.fa.gz -dbtype prot -out "$2/proteins"
    "$1" blastp -query examples/protein_queries.fa -db "$2/proteins" -evalue 1e-3 -outfmt 6 \
      -out "$2/hits.tsv"
  )
}
