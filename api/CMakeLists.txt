symdb_layer(api FOLDERS . commands USES core db query transfer report COLD)
file(RELATIVE_PATH full_from_bin /${CMAKE_INSTALL_BINDIR} /${symdb_full_folder}/symdb-full)
target_compile_definitions(symdb_api PRIVATE
  SYMDB_FULL_FROM_BIN="${full_from_bin}"
  SYMDB_DATA_FOLDER="${symdb_data_folder}"
  SYMDB_PYTHON="$<IF:$<BOOL:${SKBUILD}>,${Python_VERSION_MAJOR}.${Python_VERSION_MINOR},3>*")

symdb_layer(full_api FOLDERS full COLD LIBRARIES symdb::llvm_support
  USES core api db published publishing query report
       object package remote settings indexer loader environment text fixes diagnose)

# symdb_use_full_api(TARGET): a weak reference pulls nothing out of an archive, so this names the
# objects. See full_handlers.h.
function(symdb_use_full_api target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:symdb_full_api>)
  symdb_use(${target} full_api)
endfunction()

# The public library. It exports nothing but what its one header declares.
add_library(symdb_public SHARED public/symdb.cc)
symdb_use(symdb_public core api db query report)
symdb_use_full_api(symdb_public)
symdb_cold(symdb_public)
target_link_options(symdb_public PRIVATE -Wl,--exclude-libs,ALL,--as-needed,-z,defs)
target_include_directories(symdb_public PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/public> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(symdb_public INTERFACE cxx_std_17)
set_target_properties(symdb_public PROPERTIES OUTPUT_NAME symdb EXPORT_NAME symdb)

if(SKBUILD)
  install(TARGETS symdb_public LIBRARY DESTINATION symdb)
  install(FILES schema.json DESTINATION symdb)
  return()
endif()

set_target_properties(symdb_public PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS symdb_public EXPORT symdb)
install(DIRECTORY public/symdb TYPE INCLUDE)
install(FILES schema.json DESTINATION ${symdb_data_folder})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/symdb)
install(EXPORT symdb NAMESPACE symdb:: FILE symdbConfig.cmake DESTINATION ${config_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(symdbConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/symdbConfigVersion.cmake DESTINATION ${config_folder})
