execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)

set_directory_properties(PROPERTIES COMPILE_OPTIONS "")  # nanobind's own sources have warnings.
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cc)
target_compile_options(_core PRIVATE ${symdb_warnings})
target_link_libraries(_core PRIVATE symdb_public)

if(SKBUILD)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS _core LIBRARY DESTINATION symdb)
  install(CODE "set(CPACK_TEMPORARY_DIRECTORY \${CMAKE_INSTALL_PREFIX}/symdb)")
  install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake)
else()
  # The package as the tests import it, in build/python.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/symdb)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/symdb symdb/*.py)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/symdb/${source} ${package}/${source} SYMBOLIC)
  endforeach()
endif()
