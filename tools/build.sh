#!/usr/bin/env bash
# Builds one CMake target in $COURSE_BUILD_DIR, after installing the packages it needs.
# It writes only to standard error, and leaves standard output to the program.
#
#   tools/build.sh all | webserver | stage03 | stage03_demo  [OPTIONS FOR CMAKE]
set -euo pipefail
exec >&2

root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${COURSE_BUILD_DIR:-$root/build}
target=${1:?name a target, such as all, webserver, stage03 or stage03_demo}

case $target in
  stage0[01]*) groups=(compiler) ;;
  stage0[23]*) groups=(compiler log) ;;
  stage0[4-7]*) groups=(compiler log database) ;;
  *) groups=(compiler log database server) ;;
esac
case $target in
  all | stage08) groups+=(tests clients prompt) ;;
  stage0? | *_tests) groups+=(tests) ;;
esac

# Two builds in one folder would overwrite each other's files. The lock ends with us.
mkdir -p "$build"
exec 9>>"$build/build.lock"
if ! flock --nonblock 9; then
  echo "Waiting for another build in $build"
  flock 9
fi

bash "$root/tools/setup.sh" "${groups[@]}"

# Configure every time: it is quick, and finds the libraries that were installed since.
# A folder that plain cmake has configured keeps its generator.
if ! output=$(CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" "${@:2}" 2>&1); then
  echo "$output"
  exit 1
fi
if ! cmake --build "$build" --target "$target" \
  --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; then
  grep 'Leaving out' <<<"$output"
  exit 1
fi
