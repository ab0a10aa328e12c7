# symdb_layer(NAME SOURCES ... USES ... LIBRARIES ...)
#
# Makes the current folder the library symdb_NAME. Its include path holds links to its own headers
# and to those of the layers that it USES, and not the project's root, so a wrong-way include does
# not compile.
function(symdb_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;LIBRARIES")
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.h)
  file(REMOVE_RECURSE ${root})
  foreach(header IN LISTS headers)
    get_filename_component(folder ${root}/${header} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${root}/${header} SYMBOLIC)
  endforeach()

  add_library(symdb_${name} STATIC ${layer_SOURCES})
  target_include_directories(symdb_${name} PUBLIC ${root})
  list(TRANSFORM layer_USES PREPEND symdb_)
  target_link_libraries(symdb_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
endfunction()
