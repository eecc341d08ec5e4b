# The fuzzer steers by coverage, so it compiles its own instrumented copy of the stage.
get_target_property(sources web_http SOURCES)
set(instruments -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

add_executable(stage06_fuzz request_fuzzer.cpp ${sources})
target_include_directories(stage06_fuzz PRIVATE ../../include ..)
target_link_libraries(stage06_fuzz PRIVATE web::epoll)
target_compile_options(stage06_fuzz PRIVATE ${instruments} -g -UNDEBUG)
target_link_options(stage06_fuzz PRIVATE ${instruments})

# Given files and not a folder, libFuzzer runs each of them once and stops.
file(GLOB seeds CONFIGURE_DEPENDS seeds/*)
add_test(NAME stage06_fuzz_seeds COMMAND stage06_fuzz ${seeds})
set_tests_properties(stage06_fuzz_seeds PROPERTIES LABELS fuzz)
