cmake_minimum_required(VERSION 3.16)
project(server CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)  # clangd finds it in build/.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

# Every .cpp file under src/ is part of the program, which is build/server.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(server ${sources})
target_compile_options(server PRIVATE -Wall -Wextra)

find_package(Threads REQUIRED)
target_link_libraries(server PRIVATE Threads::Threads)

# Level 9 needs <mysql.h> and <sodium.h>. Remove the # from these three lines then.
# find_package(PkgConfig REQUIRED)
# pkg_check_modules(accounts REQUIRED IMPORTED_TARGET mysqlclient libsodium)
# target_link_libraries(server PRIVATE PkgConfig::accounts)
