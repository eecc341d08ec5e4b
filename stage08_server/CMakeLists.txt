course_stage(server USES sqlpool http timer
             LIBRARIES PkgConfig::libsodium PkgConfig::libutf8proc CLI11::CLI11
                       web::toml11)
target_compile_definitions(web_server PRIVATE WEBSERVER_VERSION="${PROJECT_VERSION}")
# The config file is read once, so optimising toml11 would only make the build slower.
set_source_files_properties(src/support/config_file.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(webserver main.cpp)
target_link_libraries(webserver PRIVATE web::server)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory("${PROJECT_SOURCE_DIR}/tools/loadgen" loadgen)
  add_dependencies(stage08 loadgen)  # The end-to-end tests run it.
endif()

include("${PROJECT_SOURCE_DIR}/tools/cmake/site.cmake")
include("${PROJECT_SOURCE_DIR}/tools/cmake/Install.cmake")

course_pytest(stage08_end_to_end tests/e2e)
