symdb_layer(cli USES core api db query report COLD)
target_compile_definitions(symdb_cli PRIVATE SYMDB_VERSION="${PROJECT_VERSION}")

function(symdb_whole_program target)
  file(GLOB sources CONFIGURE_DEPENDS program/*.cc)
  add_executable(${target} ${sources})
  # First, or the server would be taken from the archive that core/base has its percent decoder from.
  target_link_libraries(${target} PRIVATE PkgConfig::microhttpd OpenSSL::Crypto)
  symdb_use(${target} core cli api commands session db published query report server)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/program ${PROJECT_BINARY_DIR}/layers/cli/cli/program SYMBOLIC)
  target_compile_definitions(${target} PRIVATE
    SYMDB_VERSION="${PROJECT_VERSION}" SYMDB_IS_STATIC=$<IF:$<BOOL:${SYMDB_RELEASE}>,true,false>)
  symdb_cold(${target})
endfunction()

if(SYMDB_RELEASE)
  symdb_whole_program(symdb)
  target_link_options(symdb PRIVATE -static)
  install(TARGETS symdb)
  return()
endif()

# launcher/main.cc says why a source build has two programs.
add_executable(symdb launcher/main.cc)
symdb_use(symdb core cli api db query report)
symdb_cold(symdb)
file(RELATIVE_PATH full_from_bin /${CMAKE_INSTALL_BINDIR} /${symdb_full_folder}/symdb-full)
target_compile_definitions(symdb PRIVATE SYMDB_FULL_FROM_BIN="${full_from_bin}")
if(symdb_links_statically)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static SYMDB_CAN_LINK_STATICALLY)
  if(SYMDB_CAN_LINK_STATICALLY)
    target_link_options(symdb PRIVATE -static)
  endif()
  # A file that was written through a mapping stays cached in small pages, and starts a fifth slower
  # than an installed copy.
  check_linker_flag(CXX LINKER:--no-mmap-output-file SYMDB_CAN_WRITE_PLAINLY)
  if(SYMDB_CAN_WRITE_PLAINLY)
    target_link_options(symdb PRIVATE LINKER:--no-mmap-output-file)
  endif()
endif()
symdb_whole_program(symdb-full)
add_dependencies(symdb symdb-full)
# Where the C++ library looks for it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
file(CREATE_LINK ${PROJECT_BINARY_DIR}/symdb ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/symdb SYMBOLIC)

install(TARGETS symdb-full DESTINATION ${symdb_prefix}${symdb_full_folder})
if(SKBUILD)
  install(TARGETS symdb DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()
install(TARGETS symdb)

# symdb_generate(FILE DESTINATION ARGUMENTS...): installs what symdb prints for these arguments.
function(symdb_generate file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(TARGET symdb POST_BUILD COMMAND $<TARGET_FILE:symdb> ${ARGN} > ${path})
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${destination} COMPONENT data)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  symdb_generate(symdb.1 man/man1 man)
  symdb_generate(symdb.bash bash-completion/completions completion bash)
  symdb_generate(_symdb zsh/site-functions completion zsh)
  symdb_generate(symdb.fish fish/vendor_completions.d completion fish)
endif()
