# Turns the snapshots into the built-in index, which api/places.cc finds.
add_executable(symdb-make-builtin make_index.cc)
symdb_use(symdb-make-builtin core db query transfer)
symdb_cold(symdb-make-builtin)

set(index ${PROJECT_BINARY_DIR}/builtin-index)
file(GLOB snapshots CONFIGURE_DEPENDS snapshots/*.symdb)
file(STRINGS snapshots/date date)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS snapshots/date)
# It takes a while, so it is made again only for the code that decides an index's bytes.
file(GLOB format_sources ${PROJECT_SOURCE_DIR}/db/*.cc ${PROJECT_SOURCE_DIR}/db/*.h
     ${PROJECT_SOURCE_DIR}/core/abi/*.cc)
list(FILTER format_sources EXCLUDE REGEX "/(reader|candidates|verify|joint_[a-z]+|row_walk|named_rows)\\.")
add_custom_command(OUTPUT ${index}/date
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${index}
  COMMAND symdb-make-builtin ${index} ${date} ${snapshots}
  DEPENDS ${snapshots} snapshots/date make_index.cc ${format_sources}
  COMMENT "Making the built-in index")
if(SYMDB_SANITIZE)
  add_custom_target(symdb-builtin DEPENDS ${index}/date)
else()
  add_custom_target(symdb-builtin ALL DEPENDS ${index}/date)
endif()

install(DIRECTORY ${index} DESTINATION ${symdb_prefix}${symdb_data_folder} COMPONENT data)
