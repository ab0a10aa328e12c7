add_subdirectory(object)
add_subdirectory(package)
add_subdirectory(remote)

symdb_layer(indexer
  SOURCES discover.cc download.cc pipeline.cc read_pool.cc sync.cc wishes.cc
  USES db package remote
  LIBRARIES symdb::xxhash TBB::tbb
)
