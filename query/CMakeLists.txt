symdb_layer(query USES core abi_checks db LIBRARIES symdb::re2)
