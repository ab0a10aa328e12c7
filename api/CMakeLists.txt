symdb_layer(api FOLDERS . commands USES core db query transfer report COLD)
file(RELATIVE_PATH full_from_bin /${CMAKE_INSTALL_BINDIR} /${symdb_full_folder}/symdb-full)
target_compile_definitions(symdb_api PRIVATE
  SYMDB_FULL_FROM_BIN="${full_from_bin}"
  SYMDB_DATA_FOLDER="${symdb_data_folder}")

symdb_layer(full_api FOLDERS full full/watch COLD LIBRARIES symdb::llvm_support
  USES core api db published publishing query report
       object package remote installers dry_run indexer loader environment text fixes diagnose)

# symdb_use_full_api(TARGET): a weak reference pulls nothing out of an archive, so this names the
# objects. See full_handlers.h.
function(symdb_use_full_api target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:symdb_full_api>)
  symdb_use(${target} full_api)
endfunction()

# The public interface within one process, and the same for a client in another.
add_library(symdb_interface OBJECT public/symdb.cc)
symdb_use(symdb_interface core api db query report)
symdb_layer(session FOLDERS session COLD)
target_include_directories(symdb_interface PRIVATE public)
target_include_directories(symdb_session PRIVATE public)
symdb_cold(symdb_interface)

if(SKBUILD)
  install(FILES schema.json DESTINATION symdb)
  return()
endif()

# symdb_library(TARGET SOURCE...): a shared library that exports nothing but what the public header
# declares.
function(symdb_library target)
  add_library(${target} SHARED ${ARGN})
  symdb_cold(${target})
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL,--as-needed,-z,defs)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/public> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} INTERFACE cxx_std_17)
endfunction()

function(symdb_portable_library target program_from_lib)
  symdb_library(${target} ${PROJECT_SOURCE_DIR}/api/public/portable.cc)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/layers/session)
  target_compile_definitions(${target} PRIVATE SYMDB_PROGRAM_FROM_LIB="${program_from_lib}")
endfunction()

if(SYMDB_RELEASE)
  symdb_portable_library(symdb_public ../bin/symdb)
else()
  symdb_library(symdb_public public/library_path.cc $<TARGET_OBJECTS:symdb_interface>)
  symdb_use(symdb_public core api db query report)
  symdb_use_full_api(symdb_public)
endif()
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
