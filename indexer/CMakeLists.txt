add_subdirectory(object)
add_subdirectory(package)

symdb_layer(indexer
  SOURCES
    discover.cc
    pipeline.cc
    read_pool.cc
  USES db package
  LIBRARIES TBB::tbb
)
