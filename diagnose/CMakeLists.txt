symdb_layer(loader FOLDERS loader USES core object LIBRARIES OpenSSL::Crypto TBB::tbb)
symdb_layer(environment FOLDERS environment USES core loader LIBRARIES symdb::zlib TBB::tbb)
symdb_layer(text FOLDERS text USES core LIBRARIES symdb::re2)
symdb_layer(facts FOLDERS facts USES core loader environment text query COLD)
# A rule is given its facts, and can look nothing up.
symdb_layer(causes FOLDERS causes USES core facts COLD)
symdb_layer(fixes FOLDERS fixes USES core loader environment query facts causes COLD)
symdb_layer(diagnose FOLDERS . check USES core loader environment text query facts causes fixes COLD)
