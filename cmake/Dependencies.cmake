# Finds every library. A lookup's time is mostly the program's start, so what `symdb` itself needs is
# taken as static archives if all of them are there.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_path(CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(ROCKSDB_INCLUDE_DIR rocksdb/db.h REQUIRED)
include_directories(SYSTEM ${CLI11_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})

file(GLOB llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-2[0-9])
find_package(LLVM CONFIG REQUIRED HINTS ${llvm_prefixes})
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "symdb needs LLVM 19 or later (Debian: llvm-19-dev); found ${LLVM_VERSION}")
endif()

set(symdb_links_statically ${SYMDB_STATIC})

# symdb_import(TARGET [HINT DIR] NAMES...): one target for these libraries, in this order.
function(symdb_import target)
  cmake_parse_arguments(PARSE_ARGV 1 import "" "HINT" "")
  add_library(symdb::${target} INTERFACE IMPORTED)
  foreach(name IN LISTS import_UNPARSED_ARGUMENTS)
    find_library(SYMDB_LIB_${name} NAMES lib${name}.a ${name} HINTS ${import_HINT} REQUIRED)
    target_link_libraries(symdb::${target} INTERFACE ${SYMDB_LIB_${name}})
    if(NOT SYMDB_LIB_${name} MATCHES "\\.a$")
      set(symdb_links_statically OFF PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

symdb_import(xxhash xxhash)
symdb_import(zstd zstd)
symdb_import(re2 re2)
symdb_import(zlib z)
symdb_import(rocksdb rocksdb snappy lz4 zstd z bz2)
target_include_directories(symdb::rocksdb INTERFACE ${ROCKSDB_INCLUDE_DIR})
target_link_libraries(symdb::rocksdb INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# LLVM's own targets would bring in Z3, libxml2 and terminfo, none of which the parts used here need.
symdb_import(llvm_demangle HINT ${LLVM_LIBRARY_DIR} LLVMDemangle)
symdb_import(llvm_object HINT ${LLVM_LIBRARY_DIR} LLVMObject LLVMBinaryFormat LLVMTargetParser
             LLVMSupport LLVMDemangle)
target_include_directories(symdb::llvm_demangle INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(symdb::llvm_object INTERFACE ${LLVM_INCLUDE_DIRS})

# Abseil's targets name its shared libraries. Its static ones lie beside them.
add_library(symdb::absl INTERFACE IMPORTED)
get_target_property(absl_location absl::status LOCATION)
get_filename_component(absl_folder ${absl_location} DIRECTORY)
file(GLOB absl_archives ${absl_folder}/libabsl_*.a)
list(FILTER absl_archives EXCLUDE REGEX "_(flags|random|leak_check|test)[^/]*$")
if(absl_archives)
  get_target_property(absl_includes absl::status INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(symdb::absl INTERFACE ${absl_includes})
  list(JOIN absl_archives "," absl_group)
  target_link_libraries(symdb::absl INTERFACE -Wl,--start-group,${absl_group},--end-group)
else()
  target_link_libraries(symdb::absl INTERFACE absl::statusor absl::flat_hash_map absl::btree
                        absl::str_format)
  set(symdb_links_statically OFF)
endif()
