symdb_layer(installers FOLDERS locks project settings sources steps USES core documents remote COLD
  LIBRARIES symdb::llvm_support symdb::toml symdb::yaml)
symdb_layer(dry_run FOLDERS dry_run USES core documents remote installers package_data judge loader environment COLD
  LIBRARIES PkgConfig::libzip symdb::llvm_support symdb::toml symdb::yaml)
