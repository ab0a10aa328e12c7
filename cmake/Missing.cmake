# Names all that is missing at once, with the command that installs it.
set(missing "")
set(needs
  absl/status/status.h libabsl-dev  archive.h libarchive-dev  bzlib.h libbz2-dev
  CLI/App.hpp libcli11-dev  curl/curl.h libcurl4-openssl-dev  isa-l/igzip_lib.h libisal-dev
  lz4.h liblz4-dev  microhttpd.h libmicrohttpd-dev  re2/re2.h libre2-dev
  rocksdb/db.h librocksdb-dev  snappy.h libsnappy-dev  openssl/evp.h libssl-dev
  tbb/task_group.h libtbb-dev  libxml2/libxml/HTMLparser.h libxml2-dev  xxhash.h libxxhash-dev
  yaml-cpp/yaml.h libyaml-cpp-dev  lzma.h liblzma-dev  zip.h libzip-dev  zstd.h libzstd-dev
  rapidjson/writer.h rapidjson-dev  zlib.h zlib1g-dev  sodium.h libsodium-dev
  toml++/toml.h libtomlplusplus-dev)
while(needs)
  list(POP_FRONT needs header package)
  unset(found)
  find_path(found ${header} NO_CACHE)
  if(NOT found)
    list(APPEND missing ${package})
  endif()
endwhile()

file(GLOB llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-2[0-9])
find_package(LLVM CONFIG QUIET HINTS ${llvm_prefixes})
if(NOT LLVM_FOUND OR LLVM_VERSION_MAJOR LESS 19)
  unset(LLVM_DIR CACHE)
  list(APPEND missing llvm-19-dev)
endif()
find_package(PkgConfig QUIET)
if(NOT PkgConfig_FOUND)
  list(APPEND missing pkg-config)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "symdb needs libraries that are not installed. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing}\n")
endif()
