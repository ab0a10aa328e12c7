symdb_layer(cli
  SOURCES
    batch.cc commands.cc completion.cc main.cc maintenance_commands.cc man_page.cc parser.cc
    query_commands.cc
  USES api
)
set_source_files_properties(parser.cc PROPERTIES COMPILE_DEFINITIONS SYMDB_VERSION="${PROJECT_VERSION}")

# See handlers.h for why there are two programs.
set(full_folder ${CMAKE_INSTALL_LIBEXECDIR}/symdb)
file(RELATIVE_PATH full_from_bin /${CMAKE_INSTALL_BINDIR} /${full_folder}/symdb-full)

add_executable(symdb delegate.cc)
target_compile_definitions(symdb PRIVATE SYMDB_FULL_FROM_BIN="${full_from_bin}"
  SYMDB_PYTHON="$<IF:$<BOOL:${SKBUILD}>,${Python_VERSION_MAJOR}.${Python_VERSION_MINOR},3>*")
target_link_libraries(symdb PRIVATE symdb_cli)
if(symdb_links_statically)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static SYMDB_CAN_LINK_STATICALLY)
  if(SYMDB_CAN_LINK_STATICALLY)
    target_link_options(symdb PRIVATE -static)
  endif()
endif()

add_executable(symdb-full diagnose_commands.cc fetch.cc index_command.cc progress.cc serve_command.cc
  sources.cc sync_command.cc)
target_link_libraries(symdb-full PRIVATE symdb_cli symdb_diagnose symdb_indexer symdb_server)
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
install(TARGETS symdb-full DESTINATION ${full_folder})
