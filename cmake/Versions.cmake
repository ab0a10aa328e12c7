# Refuses the versions that symdb is not tested with. Debian 12 has the oldest, and
# conda-environment.yml the newest.
function(symdb_require name version oldest too_new)
  if(version VERSION_LESS oldest OR NOT version VERSION_LESS too_new)
    message(FATAL_ERROR "symdb needs ${name} ${oldest} or later, and before ${too_new}; this is "
                        "${version}. scripts/build-conda brings versions that work.")
  endif()
endfunction()

file(STRINGS ${ROCKSDB_INCLUDE_DIR}/rocksdb/version.h rocksdb_version REGEX "define ROCKSDB_(MAJOR|MINOR) ")
string(REGEX MATCHALL "[0-9]+" rocksdb_version "${rocksdb_version}")
list(JOIN rocksdb_version . rocksdb_version)

symdb_require(RocksDB ${rocksdb_version} 7.8 12)
symdb_require(LLVM ${LLVM_PACKAGE_VERSION} 19 23)
symdb_require(Abseil "${absl_VERSION}" 20220623 20270000)
