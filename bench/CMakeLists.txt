find_package(benchmark CONFIG REQUIRED)
add_executable(symdb-bench lookup_benchmark.cc)
target_link_libraries(symdb-bench PRIVATE symdb_query benchmark::benchmark)
