find_package(benchmark CONFIG REQUIRED)
add_executable(symdb-bench lookup_benchmark.cc)
target_link_libraries(symdb-bench PRIVATE symdb_query benchmark::benchmark)

add_executable(symdb-grow grow.cc)
target_link_libraries(symdb-grow PRIVATE symdb_query symdb::llvm_demangle symdb::xxhash)
