symdb_layer(db USES core LIBRARIES symdb::rocksdb symdb::xxhash)
