course_stage(server USES sqlpool http timer
             LIBRARIES PkgConfig::libsodium PkgConfig::libutf8proc CLI11::CLI11
                       web::toml11)
target_compile_definitions(web_server PRIVATE WEBSERVER_VERSION="${PROJECT_VERSION}")
# The config file is read once, so optimising toml11 would only make the build slower.
set_source_files_properties(src/support/config_file.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(webserver main.cpp)
target_link_libraries(webserver PRIVATE web::server)

include("${PROJECT_SOURCE_DIR}/tools/cmake/site.cmake")
include("${PROJECT_SOURCE_DIR}/tools/cmake/Install.cmake")

if(PROJECT_IS_TOP_LEVEL)  # Two more programs that the end-to-end tests run.
  add_subdirectory("${PROJECT_SOURCE_DIR}/tools/loadgen" loadgen)
  add_subdirectory(tests/notes)
  add_dependencies(stage08 loadgen stage08_notes)
else()  # Another project's program may lie anywhere, so tell it where the bundled site is.
  target_compile_definitions(web_server PRIVATE
                             WEBSERVER_SITE="${PROJECT_BINARY_DIR}/share/webserver/site")
endif()

course_pytest(stage08_end_to_end tests/e2e)
