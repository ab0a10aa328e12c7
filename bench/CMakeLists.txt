find_package(benchmark CONFIG REQUIRED)
add_executable(symdb-bench lookup_benchmark.cc)
symdb_use(symdb-bench core db query)
target_link_libraries(symdb-bench PRIVATE benchmark::benchmark)

add_executable(symdb-grow grow.cc)
symdb_use(symdb-grow core db query transfer)
target_link_libraries(symdb-grow PRIVATE symdb::llvm_demangle symdb::xxhash)

add_executable(symdb-shapes shapes.cc)
symdb_use(symdb-shapes core db)
