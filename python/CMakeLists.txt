# The package as the tests import it, in build/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/symdb)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/symdb symdb/*.py)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/symdb/${source} ${package}/${source} SYMBOLIC)
endforeach()
# It looks for bin/symdb in the folders above it.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/symdb ${CMAKE_CURRENT_BINARY_DIR}/bin/symdb SYMBOLIC)
