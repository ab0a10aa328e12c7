# Finds every library. A lookup's time is mostly the program's start, so what `symdb` itself needs is
# taken as static archives if all of them are there.
find_package(Threads REQUIRED)
# These are parts of libc only since glibc 2.34.
link_libraries($<BUILD_INTERFACE:Threads::Threads> $<BUILD_INTERFACE:dl> $<BUILD_INTERFACE:rt>
               $<BUILD_INTERFACE:util>)
find_package(absl CONFIG REQUIRED)
if(NOT SYMDB_SANITIZE STREQUAL thread) # See tests/races/plain_threads.h.
  find_package(TBB CONFIG REQUIRED)
endif()
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(LibXml2 REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-cpp)
add_library(symdb::yaml ALIAS PkgConfig::yaml)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
find_path(CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(ROCKSDB_INCLUDE_DIR rocksdb/db.h REQUIRED)
include_directories(SYSTEM ${CLI11_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})

# From its headers alone, so that no program needs one more shared library.
add_library(symdb::toml INTERFACE IMPORTED)
target_include_directories(symdb::toml INTERFACE ${TOML_INCLUDE_DIR})
target_compile_definitions(symdb::toml INTERFACE TOML_ENABLE_FORMATTERS=0)

set(symdb_links_statically ${SYMDB_STATIC})

# A distribution's static archives cannot go into a shared library.
set(in_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)

# symdb_import(TARGET [HINT DIR] NAMES...): one target for these libraries, in this order.
function(symdb_import target)
  cmake_parse_arguments(PARSE_ARGV 1 import "" "HINT" "")
  add_library(symdb::${target} INTERFACE IMPORTED)
  foreach(name IN LISTS import_UNPARSED_ARGUMENTS)
    find_library(SYMDB_LIB_${name} NAMES lib${name}.a ${name} HINTS ${import_HINT} REQUIRED)
    find_library(SYMDB_SHARED_${name} NAMES ${name} HINTS ${import_HINT} REQUIRED)
    target_link_libraries(symdb::${target} INTERFACE
                          $<IF:${in_program},${SYMDB_LIB_${name}},${SYMDB_SHARED_${name}}>)
    if(NOT SYMDB_LIB_${name} MATCHES "\\.a$")
      set(symdb_links_statically OFF PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

symdb_import(xxhash xxhash)
symdb_import(zstd zstd)
symdb_import(microhttpd microhttpd) # Only for its percent decoder, which needs nothing else.
symdb_import(re2 re2)
symdb_import(zlib z)
symdb_import(rocksdb rocksdb snappy lz4 zstd z bz2)
target_include_directories(symdb::rocksdb INTERFACE ${ROCKSDB_INCLUDE_DIR})

# LLVM's own targets would bring in Z3, libxml2 and terminfo, none of which the parts used here need.
symdb_import(llvm_demangle HINT ${LLVM_LIBRARY_DIR} LLVMDemangle)
symdb_import(llvm_support HINT ${LLVM_LIBRARY_DIR} LLVMSupport LLVMDemangle z zstd)
symdb_import(llvm_object HINT ${LLVM_LIBRARY_DIR} LLVMObject LLVMBinaryFormat LLVMTargetParser
             LLVMSupport LLVMDemangle z zstd)
foreach(part demangle support object)
  target_include_directories(symdb::llvm_${part} INTERFACE ${LLVM_INCLUDE_DIRS})
endforeach()

# Abseil's targets name its shared libraries. Its static ones lie beside them.
add_library(symdb::absl INTERFACE IMPORTED)
get_target_property(absl_location absl::status LOCATION)
get_filename_component(absl_folder ${absl_location} DIRECTORY)
file(GLOB absl_archives ${absl_folder}/libabsl_*.a)
list(FILTER absl_archives EXCLUDE REGEX "_(flags|random|leak_check|test)[^/]*$")
set(absl_targets absl::statusor absl::flat_hash_map absl::btree absl::str_format absl::strings)
if(absl_archives)
  get_target_property(absl_includes absl::status INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(symdb::absl INTERFACE ${absl_includes})
  list(JOIN absl_archives "$<COMMA>" absl_group)
  target_link_libraries(symdb::absl INTERFACE
                        $<${in_program}:-Wl$<COMMA>--start-group$<COMMA>${absl_group}$<COMMA>--end-group>)
  list(TRANSFORM absl_targets REPLACE ".+" "$<$<NOT:${in_program}>:$<LINK_ONLY:\\0>>")
else()
  set(symdb_links_statically OFF)
endif()
target_link_libraries(symdb::absl INTERFACE ${absl_targets})
