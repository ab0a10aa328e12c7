symdb_layer(query
  SOURCES
    catalog.cc
    hit.cc
    inventory.cc
    lookup.cc
    occurrences.cc
    pager.cc
    remove.cc
    tables.cc
  USES core db
)
