symdb_layer(transfer USES core db query LIBRARIES symdb::zlib symdb::zstd)
symdb_layer(publishing FOLDERS published USES core db published COLD)
