symdb_layer(db USES core LIBRARIES symdb::rocksdb symdb::xxhash)

symdb_layer(published FOLDERS published USES core db
  LIBRARIES OpenSSL::Crypto PkgConfig::sodium symdb::zstd Threads::Threads)
