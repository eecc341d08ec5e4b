course_stage(server USES sqlpool http timer
             LIBRARIES PkgConfig::libsodium PkgConfig::libutf8proc CLI11::CLI11
                       tomlplusplus::tomlplusplus)
target_compile_definitions(web_server PRIVATE WEBSERVER_VERSION="${PROJECT_VERSION}")

add_executable(webserver main.cpp)
target_link_libraries(webserver PRIVATE web::server)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory("${PROJECT_SOURCE_DIR}/tools/loadgen" loadgen)
  add_dependencies(stage08 loadgen)  # The end-to-end tests run it.
endif()

include("${PROJECT_SOURCE_DIR}/tools/cmake/site.cmake")
include("${PROJECT_SOURCE_DIR}/tools/cmake/Install.cmake")

course_pytest(stage08_end_to_end tests/e2e)
