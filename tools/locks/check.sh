#!/usr/bin/env bash
# Has clang check that a GUARDED_BY member is used only while its mutex is locked.
#
#   tools/locks/check.sh [FILE...]    by default, every source file and demo of the stages
set -euo pipefail
shopt -s globstar
root=$(readlink -f "$(dirname "$0")/../..")
(($# > 0)) || set -- "$root"/stage0*/src/**/*.cpp "$root"/stage0*/demo.cpp

# Some sources include the header of pages that CMake generates in the build folder.
generated=${COURSE_BUILD_DIR:-$root/build}/stage08_server/generated
flags=(-std=c++20 -Wno-everything -Werror=thread-safety '-DWEBSERVER_VERSION=""')
for folder in "$root"/stage0*/include "$root"/stage01_buffer/demo_support "$generated"; do
  flags+=("-I$folder")
done
read -ra mysql_flags < <(pkg-config --cflags mysqlclient)

header=$(mktemp --suffix=.pch)
trap 'rm -f "$header"' EXIT
clang++-16 "${flags[@]}" -fpch-instantiate-templates -x c++-header \
  "$root/tools/locks/annotated_mutex.h" -o "$header"
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" \
  clang++-16 "${flags[@]}" "${mysql_flags[@]}" -include-pch "$header" -fsyntax-only
