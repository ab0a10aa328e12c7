# api/full_handlers.h says why there are two programs.
symdb_layer(cli USES core api db query report COLD)
target_compile_definitions(symdb_cli PRIVATE SYMDB_VERSION="${PROJECT_VERSION}")

add_executable(symdb $<TARGET_OBJECTS:symdb_cli>)
symdb_use(symdb cli)
if(symdb_links_statically)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static SYMDB_CAN_LINK_STATICALLY)
  if(SYMDB_CAN_LINK_STATICALLY)
    target_link_options(symdb PRIVATE -static)
  endif()
endif()

add_executable(symdb-full full/serve.cc)
# First, or the server would be taken from the archive that core/base has its percent decoder from.
target_link_libraries(symdb-full PRIVATE PkgConfig::microhttpd)
symdb_use(symdb-full core cli api db published query report server)
symdb_use_full_api(symdb-full)
symdb_cold(symdb-full)
add_dependencies(symdb symdb-full)

if(SKBUILD)
  install(TARGETS symdb DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS symdb-full DESTINATION symdb)
  return()
endif()

# symdb_generate(FILE DESTINATION ARGUMENTS...): installs what symdb prints for these arguments.
function(symdb_generate file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(TARGET symdb POST_BUILD COMMAND $<TARGET_FILE:symdb> ${ARGN} > ${path})
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${destination})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  symdb_generate(symdb.1 man/man1 man)
  symdb_generate(symdb.bash bash-completion/completions completion bash)
  symdb_generate(_symdb zsh/site-functions completion zsh)
  symdb_generate(symdb.fish fish/vendor_completions.d completion fish)
endif()

install(TARGETS symdb)
install(TARGETS symdb-full DESTINATION ${symdb_full_folder})
