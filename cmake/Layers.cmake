# symdb_layer(NAME [FOLDERS ...] [USES ...] [LIBRARIES ...] [COLD])
#
# Makes the library symdb_NAME of the sources in FOLDERS, by default the current folder alone.
#
# Its include path holds links to its own headers and to those of the layers that it USES. It holds
# neither the project's root nor what those layers use in turn, so a wrong-way include does not
# compile.
#
# A COLD layer takes no measurable share of any command's time, and is optimised less.
function(symdb_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "COLD" "" "FOLDERS;USES;LIBRARIES")
  if(NOT layer_FOLDERS)
    set(layer_FOLDERS .)
  endif()
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(REMOVE_RECURSE ${root})
  set(sources "")
  foreach(folder IN LISTS layer_FOLDERS)
    get_filename_component(folder ${folder} ABSOLUTE)
    file(GLOB own_sources CONFIGURE_DEPENDS ${folder}/*.cc)
    list(APPEND sources ${own_sources})
    file(RELATIVE_PATH within ${PROJECT_SOURCE_DIR} ${folder})
    file(MAKE_DIRECTORY ${root}/${within})
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.h)
    foreach(header IN LISTS headers)
      file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${root}/${header} SYMBOLIC)
    endforeach()
  endforeach()

  add_library(symdb_${name} STATIC ${sources})
  target_include_directories(symdb_${name} PRIVATE ${root})
  target_link_libraries(symdb_${name} PRIVATE ${layer_LIBRARIES} symdb::absl)
  symdb_use(symdb_${name} ${layer_USES})
  if(layer_COLD)
    symdb_cold(symdb_${name})
  endif()
endfunction()

# symdb_use(TARGET LAYER...): lets it include and link these layers. "core" stands for all five.
function(symdb_use target)
  list(TRANSFORM ARGN REPLACE "^core$" "base;packaging;abi;records;results" OUTPUT_VARIABLE layers)
  foreach(layer IN LISTS layers)
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/layers/${layer})
    target_link_libraries(${target} PRIVATE symdb_${layer})
  endforeach()
  target_link_libraries(${target} PRIVATE symdb::absl)
endfunction()

function(symdb_cold target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
