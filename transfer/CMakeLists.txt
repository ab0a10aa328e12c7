symdb_layer(transfer USES core db query LIBRARIES symdb::zlib symdb::zstd)
