symdb_layer(report
  SOURCES
    artifacts.cc
    availability.cc
    error.cc
    escape.cc
    indexing.cc
    json_fields.cc
    lookup.cc
    maintenance.cc
    phrases.cc
    symbols.cc
  USES core
)
