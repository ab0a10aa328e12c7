symdb_layer(db USES core LIBRARIES symdb::rocksdb symdb::xxhash symdb::zstd)

symdb_layer(published FOLDERS published USES core db
  LIBRARIES OpenSSL::Crypto PkgConfig::sodium Threads::Threads)
