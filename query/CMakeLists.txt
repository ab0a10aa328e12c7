symdb_layer(query USES core db LIBRARIES symdb::re2)
