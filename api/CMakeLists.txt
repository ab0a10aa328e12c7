symdb_layer(api USES core db query report COLD)
target_compile_definitions(symdb_api PRIVATE SYMDB_DATA_FOLDER="${symdb_data_folder}")

symdb_layer(commands FOLDERS commands COLD LIBRARIES symdb::llvm_support
  USES core documents watch api fetch db published transfer publishing query report
       object package remote installers dry_run indexer package_data judge loader environment matrix text fixes diagnose
       pick cure)

symdb_layer(session FOLDERS session USES core api commands db published query report COLD)
target_include_directories(symdb_session PRIVATE public)

if(SKBUILD)
  install(FILES schema.json DESTINATION symdb)
  return()
endif()

if(WIN32)
  install(FILES schema.json DESTINATION ${symdb_data_folder})
  return()
endif()

# The C++ library. It exports nothing but what its header declares, and links no layer.
add_library(symdb_public SHARED public/symdb.cc ../core/os/linux/channel.cc ../core/os/linux/child.cc)
symdb_cold(symdb_public)
target_link_options(symdb_public PRIVATE -Wl,--exclude-libs,ALL,--as-needed,-z,defs)
target_include_directories(symdb_public
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/public> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_BINARY_DIR}/layers/session ${PROJECT_BINARY_DIR}/layers/base)
target_compile_features(symdb_public INTERFACE cxx_std_17)
file(RELATIVE_PATH program_from_lib /${CMAKE_INSTALL_LIBDIR} /${CMAKE_INSTALL_BINDIR}/symdb)
target_compile_definitions(symdb_public PRIVATE SYMDB_PROGRAM_FROM_LIB="${program_from_lib}")
# The build folder has a bin/symdb too.
set_target_properties(symdb_public PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set_target_properties(symdb_public PROPERTIES OUTPUT_NAME symdb EXPORT_NAME symdb)
# Programs that were linked with the first release ask for this name.
set_target_properties(symdb_public PROPERTIES SOVERSION 0.1)
install(TARGETS symdb_public EXPORT symdb)
install(DIRECTORY public/symdb TYPE INCLUDE)
install(FILES schema.json DESTINATION ${symdb_data_folder})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/symdb)
install(EXPORT symdb NAMESPACE symdb:: FILE symdbConfig.cmake DESTINATION ${config_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(symdbConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/symdbConfigVersion.cmake DESTINATION ${config_folder})
