# Every stage has the same shape, so one function makes the targets of each.

set(COURSE_TEST_TIMEOUT 600 CACHE STRING "Seconds after which ctest stops a test program")

# Adds the folder stage<number>_<module>, or the one in COURSE_STAGE_DIR_<number>.
function(course_add_stage number module)
  set(COURSE_STAGE stage${number})  # The functions below read this.
  set(name ${COURSE_STAGE}_${module})
  set(COURSE_STAGE_DIR_${number} "" CACHE PATH "A folder to build in place of ${name}")
  set(folder "${PROJECT_SOURCE_DIR}/${name}")
  if(COURSE_STAGE_DIR_${number})
    set(folder "${COURSE_STAGE_DIR_${number}}")
  elseif(NOT EXISTS "${folder}/CMakeLists.txt")
    return()
  endif()
  add_subdirectory("${folder}" "${PROJECT_BINARY_DIR}/${name}")

  # The target stageNN builds all that the folder makes, and so all that its tests need.
  if(TARGET ${COURSE_STAGE})
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(optional ${target} EXCLUDE_FROM_ALL)
      if(NOT optional)
        add_dependencies(${COURSE_STAGE} ${target})
      endif()
    endforeach()
  endif()
  set_property(GLOBAL APPEND PROPERTY COURSE_EARLIER_MODULES ${module})
endfunction()

# course_stage(<module> [USES <earlier modules>] [LIBRARIES <targets>]
#              [DEMO_USES <earlier modules>])
#
#   src/, include/        the library web_<module>, also called web::<module>
#   demo.cpp              stageNN_demo
#   tests/*_test.cpp      stageNN_tests, with the ctest label stageNN
#   bench/<name>.cpp      stageNN_<name>, if COURSE_BENCH is on
#   bench/peers.cmake     links those programs to the libraries that they compete with
#
# It is a macro so that it can skip the rest of the caller's file if a library is missing.
macro(course_stage module)
  _course_stage(${module} ${ARGN})
  if(NOT TARGET web_${module})
    return()
  endif()
endmacro()

function(_course_stage module)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES;DEMO_USES")
  get_property(earlier GLOBAL PROPERTY COURSE_EARLIER_MODULES)
  foreach(used IN LISTS arg_USES arg_DEMO_USES)
    if(NOT used IN_LIST earlier)
      message(FATAL_ERROR "${COURSE_STAGE} uses '${used}', which is not an earlier stage")
    endif()
  endforeach()
  list(TRANSFORM arg_USES PREPEND web::)
  list(TRANSFORM arg_DEMO_USES PREPEND web::)

  _course_can_build(possible ${COURSE_STAGE} ${arg_USES} ${arg_LIBRARIES})
  if(NOT possible)
    return()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(web_${module} STATIC ${sources})
  add_library(web::${module} ALIAS web_${module})
  target_include_directories(web_${module} PUBLIC include)
  target_compile_features(web_${module} PUBLIC cxx_std_20)
  target_link_libraries(web_${module} PUBLIC ${arg_USES} ${arg_LIBRARIES} Threads::Threads)
  course_precompile(web_${module} standard_headers)
  add_custom_target(${COURSE_STAGE})

  if(PROJECT_IS_TOP_LEVEL)
    _course_demo(web::${module} ${arg_DEMO_USES})
    _course_tests(web::${module})
    _course_benchmarks(web::${module})
  endif()
endfunction()

# Sets `result` to whether all the targets in ARGN exist, and says so if they do not.
function(_course_can_build result what)
  set(${result} TRUE PARENT_SCOPE)
  foreach(needed IN LISTS ARGN)
    if(NOT TARGET ${needed})
      message(STATUS "Leaving out ${what}: ${needed} is missing "
                     "(tools/setup.sh installs the libraries)")
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_course_demo)
  set(demo ${COURSE_STAGE}_demo)
  _course_can_build(possible ${demo} ${ARGN})
  file(GLOB source CONFIGURE_DEPENDS demo.cpp)
  if(possible AND source)
    add_executable(${demo} ${source})
    target_include_directories(${demo} PRIVATE
                               "${PROJECT_SOURCE_DIR}/stage01_buffer/demo_support")
    target_link_libraries(${demo} PRIVATE ${ARGN})
    course_precompile(${demo} standard_headers)
  endif()
endfunction()

function(_course_tests library)
  set(tests ${COURSE_STAGE}_tests)
  file(GLOB sources CONFIGURE_DEPENDS tests/*_test.cpp)
  if(sources AND TARGET GTest::gmock_main)
    add_executable(${tests} ${sources})
    target_include_directories(${tests} PRIVATE "${PROJECT_SOURCE_DIR}/stage01_buffer/tests")
    target_link_libraries(${tests} PRIVATE ${library} GTest::gmock_main)
    course_precompile(${tests} test_headers GTest::gmock_main)
    add_test(NAME ${tests} COMMAND ${tests})
    set_tests_properties(${tests} PROPERTIES LABELS ${COURSE_STAGE}
                         TIMEOUT ${COURSE_TEST_TIMEOUT})
  endif()
endfunction()

function(_course_benchmarks library)
  if(NOT COURSE_BENCH)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${COURSE_STAGE}_${name} "${source}")
    # A file with a main() of its own keeps it; any other gets Google Benchmark's.
    target_link_libraries(${COURSE_STAGE}_${name} PRIVATE ${library}
                          benchmark::benchmark_main)
    target_include_directories(${COURSE_STAGE}_${name} PRIVATE
                               "${PROJECT_SOURCE_DIR}/stage01_buffer/tests")
  endforeach()
  include("${CMAKE_CURRENT_SOURCE_DIR}/bench/peers.cmake" OPTIONAL)
endfunction()

# course_pytest(<name> <file or folder> [LABEL <labels>] [ARGS <pytest's arguments>])
# The tests find our programs in $WEBSERVER_BIN. The label is the stage's by default.
function(course_pytest name path)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  if(NOT COURSE_PYTEST)
    message(STATUS "Leaving out ${name}: pytest is missing "
                   "(tools/setup.sh clients installs it)")
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABEL;ARGS")
  if(NOT arg_LABEL)
    set(arg_LABEL ${COURSE_STAGE})
  endif()
  cmake_path(ABSOLUTE_PATH path)
  add_test(NAME ${name}
           COMMAND "${COURSE_PYTEST}" -q -p no:cacheprovider "${path}" ${arg_ARGS})
  set_tests_properties(${name} PROPERTIES
    LABELS "${arg_LABEL}"
    TIMEOUT ${COURSE_TEST_TIMEOUT}
    ENVIRONMENT "WEBSERVER_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONDONTWRITEBYTECODE=1")
endfunction()
