find_package(GTest CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS support/*.cc */*_test.cc */*/*_test.cc)
add_executable(symdb-tests ${sources})
symdb_cold(symdb-tests)
target_link_libraries(symdb-tests PRIVATE PkgConfig::microhttpd) # Before the static one of the base layer.
symdb_use(symdb-tests core abi_checks package_data judge matrix db published query transfer object facts causes report api commands server)
target_include_directories(symdb-tests PRIVATE support)
target_link_libraries(symdb-tests PRIVATE GTest::gmock GTest::gtest_main symdb::zstd)
add_test(NAME unit COMMAND symdb-tests)

add_executable(symdb-loader-probe tools/loader_probe.cc)
symdb_use(symdb-loader-probe core judge loader)
add_executable(symdb-requirement-probe tools/requirement_probe.cc)
symdb_use(symdb-requirement-probe core)
add_executable(symdb-library-probe tools/library_probe.cc)
target_link_libraries(symdb-library-probe PRIVATE symdb_public)

add_executable(symdb-example ${PROJECT_SOURCE_DIR}/examples/cpp/ask.cc)
target_link_libraries(symdb-example PRIVATE symdb_public)

add_executable(symdb-fuzz fuzz/edited_index.cc fuzz/main.cc fuzz/targets.cc)
symdb_use(symdb-fuzz core db published query transfer object package remote installers
  package_data systems judge loader image environment text fixes diagnose report cure)
target_compile_definitions(symdb-fuzz PRIVATE
  SYMDB_FUZZ_SNAPSHOT="${CMAKE_CURRENT_SOURCE_DIR}/release/0.2.0/all.symdb")
target_link_libraries(symdb-fuzz PRIVATE symdb::zstd)
if(SYMDB_SANITIZE MATCHES fuzzer)
  target_compile_definitions(symdb-fuzz PRIVATE SYMDB_LIBFUZZER)
  target_link_options(symdb-fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_library(symdb-plain-threads STATIC races/plain_threads.cc)
if(SYMDB_SANITIZE STREQUAL thread)
  foreach(header global_control parallel_for parallel_for_each task_arena task_group)
    file(CONFIGURE OUTPUT races/oneapi/tbb/${header}.h CONTENT "#include \"plain_threads.h\"\n")
  endforeach()
  target_include_directories(symdb-plain-threads PUBLIC races ${CMAKE_CURRENT_BINARY_DIR}/races)
  add_library(TBB::tbb ALIAS symdb-plain-threads)
endif()
