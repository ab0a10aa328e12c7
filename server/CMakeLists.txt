# The page and the schema become arrays in one generated source file.
file(GLOB files CONFIGURE_DEPENDS web/*)
list(APPEND files ${PROJECT_SOURCE_DIR}/api/schema.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(cases "")
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND cases "  if (name == \"${name}\") return \"${bytes}\";\n")
endforeach()
file(GENERATE OUTPUT embedded.cc CONTENT "#include <string_view>
namespace symdb {
std::string_view EmbeddedFile(std::string_view name) {
${cases}  return {};
}
}
")

symdb_layer(server USES core api commands db published query report LIBRARIES PkgConfig::microhttpd symdb::xxhash symdb::zlib COLD)
target_sources(symdb_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
