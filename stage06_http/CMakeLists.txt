course_stage(http USES epoll DEMO_USES sqlpool)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(http_features features.cpp)
  target_include_directories(http_features PRIVATE
                             "${PROJECT_SOURCE_DIR}/stage01_buffer/demo_support")
  target_link_libraries(http_features PRIVATE web::http)
endif()

option(COURSE_FUZZ "Build the fuzzer of stage 06 (needs clang)" OFF)
if(COURSE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
