#!/usr/bin/env bash
# Installs what is missing from the named groups of packages, or from all that the stages
# and their tests need. It uses sudo only for apt-get, and installs no system service.
# Where there is no apt, it prints the command to run.
#
#   tools/setup.sh [compiler log database server tests clients prompt python git bench
#                   peers book figures inspect]
#   tools/setup.sh all        everything that a reader of the chapters needs
set -euo pipefail
exec >&2

for_apt=() for_dnf=() for_pacman=()

# A compiler from conda-forge uses the libraries of its environment, and not the system's.
conda=$(command -v "${CXX:-c++}") || true
conda=${conda%/bin/*}
[[ -d $conda/conda-meta ]] || conda=

fail() {
  echo "setup: $*"
  exit 1
}

# need APT DNF PACMAN TEST...: the names of a package, and a test for what it provides.
# We look for the thing and not for its package, so that a copy from elsewhere, such as
# Oracle's MySQL, is used and never replaced. APT may be several names, with | between.
need() {
  if "${@:4}" || [[ " ${for_apt[*]} " == *" $1 "* ]]; then return; fi
  for_apt+=("$1")
  for_dnf+=("$2")
  for_pacman+=("$3")
}

has_program() {
  local name
  for name; do
    if PATH=$PATH:/usr/sbin:/usr/libexec command -v "$name" >/dev/null; then return 0; fi
  done
  return 1
}

has_header() {
  if [[ $conda ]]; then
    [[ -e $conda/include/$1 ]]
  else
    [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]]
  fi
}

has_mysql_library() {
  pkg-config --exists mysqlclient 2>/dev/null || pkg-config --exists libmariadb 2>/dev/null ||
    has_header mysql/mysql.h
}

has_library() {
  pkg-config --exists "$1" 2>/dev/null || has_header "$2"
}

has_mkdocs_material() {
  [[ $(mkdocs build --help 2>/dev/null) == *material* ]]
}

has_shared_library() {
  [[ $(PATH=$PATH:/usr/sbin:/sbin ldconfig -p) == *"$1"* ]]
}

check_group() {
  local group
  case $1 in
    all)
      for group in compiler log database server tests clients prompt python git inspect; do
        check_group "$group"
      done
      ;;
    compiler)
      need g++ gcc-c++ gcc has_program "${CXX:-c++}"
      need cmake cmake cmake has_program cmake
      need ninja-build ninja-build ninja has_program ninja
      ;;
    log) need libfmt-dev fmt-devel fmt has_library fmt fmt/format.h ;;
    database)
      need pkg-config pkgconf-pkg-config pkgconf has_program pkg-config
      need default-libmysqlclient-dev mariadb-connector-c-devel mariadb-libs has_mysql_library
      need 'mariadb-server-core|mariadb-server-core-10.6' mariadb-server mariadb \
        has_program mariadbd mysqld
      ;;
    server)
      need libsodium-dev libsodium-devel libsodium has_library libsodium sodium.h
      need libutf8proc-dev utf8proc-devel libutf8proc has_library libutf8proc utf8proc.h
      need libcli11-dev cli11-devel cli11 has_library CLI11 CLI/CLI.hpp
      need libtoml11-dev toml11-devel toml11 has_header toml.hpp
      ;;
    tests)
      need libgtest-dev gtest-devel gtest has_library gtest gtest/gtest.h
      need libgmock-dev gmock-devel gtest has_library gmock gmock/gmock.h
      ;;
    clients)
      need python3-pytest python3-pytest python-pytest has_program pytest-3 pytest
      need curl curl curl has_program curl
      need wget wget wget has_program wget
      ;;
    prompt)
      need 'mariadb-client-core|mariadb-client-core-10.6' mariadb mariadb-clients \
        has_program mariadb mysql
      ;;
    book) need mkdocs-material mkdocs-material mkdocs-material has_mkdocs_material ;;
    figures) need librsvg2-bin librsvg2-tools librsvg has_program rsvg-convert ;;
    inspect)
      need netcat-openbsd netcat openbsd-netcat has_program nc
      need curl curl curl has_program curl
      need iproute2 iproute iproute2 has_program ss
      need strace strace strace has_program strace
      need gdb gdb gdb has_program gdb
      ;;
    python) need python3 python3 python has_program python3 ;;
    git) need git git git has_program git ;;
    bench)
      need libbenchmark-dev google-benchmark-devel benchmark \
        has_library benchmark benchmark/benchmark.h
      need libspdlog-dev spdlog-devel spdlog has_library spdlog spdlog/spdlog.h
      need libhttp-parser-dev http-parser-devel http-parser has_header http_parser.h
      need libboost-dev boost-devel boost has_header boost/asio.hpp
      ;;
    peers)
      need wrk wrk wrk has_program wrk
      need strace strace strace has_program strace
      need procps procps-ng procps-ng has_program pgrep
      need libyaml-0-2 libyaml libyaml has_shared_library libyaml-0.so.2 # For h2o.
      ;;
    *) fail "there is no group '$1'; the top of $0 lists them" ;;
  esac
}

# first_known 'A|B': the first of these names that apt can install.
first_known() {
  local name
  for name in ${1//|/ }; do
    # apt-cache takes an unknown name as a pattern, so look at the name in its answer.
    if [[ $(LC_ALL=C apt-cache policy "$name" | head -n 3) == "$name:"*"Candidate: "[0-9]* ]]; then
      echo "$name"
      return
    fi
  done
  return 1
}

(($# > 0)) || set -- compiler log database server tests clients prompt
for group; do check_group "$group"; done
((${#for_apt[@]} > 0)) || exit 0

wanted=${for_apt[*]%%|*}
[[ -z $conda || $wanted != *-dev* ]] ||
  fail "the compiler in $conda cannot use the system's libraries, and lacks those of:" \
    "$wanted. Add them to that environment, or leave it"
no_root="Or get the tools from conda-forge, with no root: see docs/reference/systems.md"
if ! has_program apt-get; then
  if has_program dnf; then
    fail "there is no apt here; run: sudo dnf install ${for_dnf[*]}"$'\n'"$no_root"
  elif has_program pacman; then
    fail "there is no apt here; run: sudo pacman -S --needed ${for_pacman[*]}"$'\n'"$no_root"
  fi
  fail "there is no apt here; install your system's packages for: $wanted"$'\n'"$no_root"
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  has_program sudo ||
    fail "there is no sudo here; as root, run: bash $(readlink -f "$0") $*"$'\n'"$no_root"
  # sudo would hide the proxy from apt.
  apt=(sudo ${http_proxy:+"--preserve-env=http_proxy,https_proxy,no_proxy"} "${apt[@]}")
fi

echo "Installing with apt: $wanted"
umask 022 # What apt makes must be readable by all, whatever the caller's umask.
# One dead source in the user's list fails the update, but need not stop the install.
"${apt[@]}" update </dev/null || true
packages=()
for names in "${for_apt[@]}"; do
  package=$(first_known "$names") ||
    fail "apt has no package ${names//|/ or }; check that its update above worked. On" \
      "Ubuntu, try: sudo add-apt-repository universe"$'\n'"$no_root"
  packages+=("$package")
done
"${apt[@]}" install --yes --no-install-recommends --no-remove "${packages[@]}" </dev/null ||
  fail "apt could not install ${packages[*]}; fix what it reports above, then try again"
