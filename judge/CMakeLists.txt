symdb_layer(abi_checks FOLDERS abi USES core)
