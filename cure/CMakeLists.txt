symdb_layer(cure COLD LIBRARIES symdb::re2 symdb::toml symdb::llvm_support
  USES core documents api db query report remote installers indexer object package package_data judge loader environment
       text facts causes fixes diagnose fetch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probe.py)
file(READ probe.py text)
file(CONFIGURE OUTPUT embedded/probe.py.inc CONTENT "R\"data(@text@)data\"\n" @ONLY)
target_include_directories(symdb_cure PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
