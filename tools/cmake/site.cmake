# Gives the server its two kinds of pages. Stage 08's CMakeLists.txt includes this.

# pages/ is compiled in, as the function PageSource().
file(GLOB pages CONFIGURE_DEPENDS pages/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(cases "")
foreach(page IN LISTS pages)
  cmake_path(GET page FILENAME name)
  file(READ "${page}" text)
  string(APPEND cases "  if (name == \"${name}\") return R\"page(${text})page\";\n")
endforeach()
file(CONFIGURE OUTPUT page_source.cpp @ONLY CONTENT [[
#include <stdexcept>
#include <string>

namespace web {
std::string_view PageSource(std::string_view name) {
@cases@  throw std::invalid_argument("there is no page " + std::string(name));
}
}  // namespace web
]])
target_sources(web_server PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_source.cpp")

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
