symdb_layer(report
  SOURCES
    transfer.cc
    compat.cc
    diagnosis.cc
    artifacts.cc availability.cc diff.cc error.cc escape.cc history.cc indexing.cc json_fields.cc
    libraries.cc lookup.cc maintenance.cc names.cc phrases.cc search.cc symbols.cc
  USES core
)
