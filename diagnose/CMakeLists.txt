symdb_layer(loader FOLDERS loader USES core abi_checks object LIBRARIES OpenSSL::Crypto TBB::tbb)
symdb_layer(environment FOLDERS environment USES core abi_checks documents installers loader
  LIBRARIES OpenSSL::Crypto symdb::toml yaml-cpp symdb::zlib TBB::tbb)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS environment/system_packages.txt)
file(READ environment/system_packages.txt system_packages)
file(CONFIGURE OUTPUT data/system_packages.inc CONTENT "R\"data(@system_packages@)data\"\n" @ONLY)
target_include_directories(symdb_environment PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/data)
symdb_layer(text FOLDERS text USES core abi_checks LIBRARIES symdb::re2)
symdb_layer(facts FOLDERS facts USES core abi_checks loader environment text query COLD)
# A rule is given its facts, and can look nothing up.
symdb_layer(causes FOLDERS causes USES core abi_checks facts COLD)
symdb_layer(fixes FOLDERS fixes USES core abi_checks installers loader environment query facts causes COLD)
symdb_layer(diagnose FOLDERS . check lock USES core abi_checks installers loader environment text query facts causes fixes COLD)
