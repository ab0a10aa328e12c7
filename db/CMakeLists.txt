symdb_layer(db
  SOURCES
    candidates.cc derived_keys.cc entry_chunk.cc family_edit.cc generations.cc name_block.cc
    name_table.cc reader.cc records.cc row_changes.cc store.cc verify.cc writer.cc
  USES core
  LIBRARIES symdb::rocksdb symdb::xxhash
)
