symdb_layer(remote
  SOURCES http.cc listing.cc remote_file.cc repodata.cc settings.cc simple_api.cc
  USES core
  LIBRARIES CURL::libcurl LibXml2::LibXml2 symdb::xxhash symdb::zstd yaml-cpp
)
set_source_files_properties(http.cc PROPERTIES COMPILE_DEFINITIONS SYMDB_VERSION="${PROJECT_VERSION}")
