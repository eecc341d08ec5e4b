# Gives the server its two kinds of pages. Stage 08's CMakeLists.txt includes this.

# course_pages(<target> <name>)
#
# Compiles the files in the caller's pages/ folder into <target>. After
# course_pages(board board), its sources may #include "board_pages.h", in which
# pages/post_row.html is the PageFile board_pages::kPostRowHtml.
function(course_pages target name)
  file(GLOB pages CONFIGURE_DEPENDS pages/*.html pages/*.css pages/*.js pages/*.svg)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
  set(constants "")
  foreach(page IN LISTS pages)
    cmake_path(GET page FILENAME file)
    if(file MATCHES "^[.]")  # An editor's own file.
      continue()
    endif()
    string(REGEX MATCHALL "[A-Za-z0-9]+" words "${file}")
    set(constant k)
    foreach(word IN LISTS words)
      string(SUBSTRING "${word}" 0 1 first)
      string(SUBSTRING "${word}" 1 -1 rest)
      string(TOUPPER "${first}" first)
      string(APPEND constant "${first}${rest}")
    endforeach()
    file(READ "${page}" text)
    string(APPEND constants
           "inline constexpr PageFile ${constant}{\"${file}\", R\"page(${text})page\"};\n")
  endforeach()
  file(CONFIGURE OUTPUT "generated/${name}_pages.h" @ONLY CONTENT [[
// Made by course_pages() from the files in pages/. Edit those, and not this.
#pragma once

#include "server/support/pages/markup.h"

namespace web::@name@_pages {
@constants@}
]])
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

course_pages(web_server server)

# site/ is copied to where the program looks for it. The server sends only files that
# everyone may read, which those of a clone made with umask 077 are not.
file(GLOB_RECURSE site_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" site/*)
foreach(file IN LISTS site_files)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/share/webserver/${file}"
                 COPYONLY NO_SOURCE_PERMISSIONS)
endforeach()

# CLI11 runs once, at start-up. Optimising it would only make the build slower.
set_source_files_properties(src/support/config.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)
