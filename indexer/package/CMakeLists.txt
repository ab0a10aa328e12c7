symdb_layer(package
  SOURCES
    bzip2.cc
    collector.cc
    conda.cc
    decompress.cc
    package_reader.cc
    tar_reader.cc
    wheel.cc
    wheel_metadata.cc
    zip_archive.cc
  USES core object
  LIBRARIES LibArchive::LibArchive OpenSSL::Crypto PkgConfig::isal PkgConfig::libzip
    symdb::zstd TBB::tbb
)
