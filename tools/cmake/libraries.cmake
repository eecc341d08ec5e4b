# Looks for the distribution's libraries. None is required here: course_stage() leaves out
# a stage whose libraries are missing, so the early stages build without the later ones'.

# Libraries must come from the same place as the compiler. So a compiler from conda-forge
# gets those of its environment, and any other gets none from a conda that is on the PATH.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
cmake_path(GET compiler_folder PARENT_PATH compiler_prefix)
if(EXISTS "${compiler_prefix}/conda-meta")
  list(APPEND CMAKE_PREFIX_PATH "${compiler_prefix}")
endif()
find_package(PkgConfig QUIET)
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)

find_package(Threads REQUIRED)
find_package(fmt QUIET)
find_package(CLI11 QUIET)

# Ubuntu 22.04's toml11 has no file for find_package(). The library is only headers.
find_path(COURSE_TOML11_DIR toml.hpp)
if(COURSE_TOML11_DIR)
  add_library(web::toml11 INTERFACE IMPORTED)
  target_include_directories(web::toml11 INTERFACE "${COURSE_TOML11_DIR}")
endif()

if(PKG_CONFIG_FOUND)
  pkg_search_module(mysqlclient QUIET IMPORTED_TARGET mysqlclient libmariadb)
  foreach(library libsodium libutf8proc)
    pkg_check_modules(${library} QUIET IMPORTED_TARGET ${library})
  endforeach()
endif()
# A MySQL in a folder of its own may need the newer C++ library that lies beside it.
if(TARGET PkgConfig::mysqlclient)
  target_link_directories(PkgConfig::mysqlclient INTERFACE ${mysqlclient_LIBRARY_DIRS})
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_package(GTest CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    message(STATUS "Leaving out the tests: GoogleTest or GoogleMock is missing "
                   "(tools/setup.sh tests installs them)")
  endif()
  if(COURSE_BENCH)
    find_package(benchmark REQUIRED)
  endif()
endif()

unset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH)
find_program(COURSE_PYTEST NAMES pytest-3 pytest NAMES_PER_DIR)
