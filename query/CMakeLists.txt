symdb_layer(query
  SOURCES
    snapshot.cc transfer.cc
    compat.cc compat_needs.cc
    catalog.cc diff.cc history.cc hit.cc hit_finder.cc inventory.cc libraries.cc lookup.cc
    occurrences.cc pager.cc pairing.cc relatives.cc remove.cc search.cc subject.cc tables.cc
  USES core db
  LIBRARIES symdb::re2 symdb::zstd
)
