symdb_layer(text FOLDERS text USES core abi_checks package_data LIBRARIES symdb::re2)
symdb_layer(facts FOLDERS facts USES core abi_checks package_data judge loader environment text query COLD)
# A rule is given its facts, and can look nothing up.
symdb_layer(causes FOLDERS causes USES core abi_checks facts COLD)
symdb_layer(fixes FOLDERS fixes COLD
  USES core abi_checks package_data installers judge loader environment query facts causes)
symdb_layer(diagnose FOLDERS . check lock COLD
  USES core abi_checks package_data installers judge loader environment matrix text query facts causes fixes)
symdb_layer(pick FOLDERS pick COLD
  USES core abi_checks package_data installers judge loader environment matrix db query facts causes fixes diagnose)
