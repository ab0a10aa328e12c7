find_package(GTest CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(symdb-tests ${sources})
target_compile_options(symdb-tests PRIVATE -O1)
target_link_libraries(symdb-tests PRIVATE symdb_query symdb_report GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND symdb-tests)

add_executable(symdb-loader-probe tools/loader_probe.cc)
target_link_libraries(symdb-loader-probe PRIVATE symdb_diagnose)
add_executable(symdb-requirement-probe tools/requirement_probe.cc)
target_link_libraries(symdb-requirement-probe PRIVATE symdb_core)

add_executable(symdb-example ${PROJECT_SOURCE_DIR}/examples/cpp/ask.cc)
target_link_libraries(symdb-example PRIVATE symdb_public)
