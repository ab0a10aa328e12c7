symdb_layer(abi_checks FOLDERS abi USES core)

symdb_layer(package_data FOLDERS data USES core documents LIBRARIES symdb::toml COLD)
foreach(name packages.toml system_packages.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/${name})
  file(READ data/${name} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"data(@text@)data\"\n" @ONLY)
endforeach()
target_include_directories(symdb_package_data PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

# Only system.cc here sees a system's folder. All other code goes through system.h.
symdb_layer(judge USES core abi_checks package_data query systems)
symdb_layer(systems FOLDERS linux macos windows USES core object package_data judge loader environment
  LIBRARIES symdb::re2)
symdb_layer(loader FOLDERS loader USES core hash object judge LIBRARIES TBB::tbb)
symdb_layer(image FOLDERS image USES core documents package judge loader COLD
  LIBRARIES symdb::llvm_support LibArchive::LibArchive OpenSSL::Crypto symdb::toml symdb::yaml)
symdb_layer(environment FOLDERS environment
  USES core documents abi_checks package_data installers query judge loader image
  LIBRARIES OpenSSL::Crypto symdb::toml symdb::yaml symdb::zlib TBB::tbb)
symdb_layer(matrix FOLDERS matrix USES core abi_checks package_data db query judge loader environment)
# GCC 12 takes the unused room in an empty absl::InlinedVector for a value.
target_compile_options(symdb_matrix PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
