symdb_layer(object FOLDERS object USES core abi_checks LIBRARIES symdb::llvm_object)

symdb_layer(package FOLDERS package package/skim USES core hash object
  LIBRARIES LibArchive::LibArchive PkgConfig::isal PkgConfig::libzip PkgConfig::lzma symdb::zlib symdb::zstd
            symdb::llvm_support TBB::tbb)

symdb_layer(remote FOLDERS remote USES core
  LIBRARIES CURL::libcurl LibXml2::LibXml2 OpenSSL::Crypto symdb::llvm_object symdb::xxhash symdb::zstd)
target_compile_definitions(symdb_remote PRIVATE SYMDB_VERSION="${PROJECT_VERSION}")

symdb_layer(indexer USES core db object package remote LIBRARIES OpenSSL::Crypto symdb::xxhash TBB::tbb)
