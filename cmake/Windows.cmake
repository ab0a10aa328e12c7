# What MinGW-w64 needs beyond the release's usual settings.
enable_language(RC)
add_compile_definitions(_WIN32_WINNT=0x0A00 _POSIX_THREAD_SAFE_FUNCTIONS NOGDI NOMINMAX NOUSER WIN32_LEAN_AND_MEAN
  CURL_STATICLIB LIBARCHIVE_STATIC LIBXML_STATIC LZMA_API_STATIC SODIUM_STATIC YAML_CPP_STATIC_DEFINE ZIP_STATIC)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
# Every thread gets the 8 MiB of stack that it has on Linux. core/os/windows/thread_exit.cc explains the second.
add_link_options(-Wl,--stack,8388608 -Wl,--wrap=__cxa_thread_atexit)
# Unlike lld, GNU ld goes back to an earlier archive only within a group.
add_link_options(-Wl,--start-group)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,--end-group -lbcrypt -lcrypt32 -ldbghelp -lntdll -lpsapi -lrpcrt4 -lshlwapi -lws2_32")
