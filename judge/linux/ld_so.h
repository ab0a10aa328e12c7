// The settings of Linux's loaders, from their files and variables.
#pragma once

#include "judge/loader/host.h"
#include "judge/loader/rules.h"

namespace symdb {

// The other C library, if the binary was built against it.
std::optional<Libc> LibcOtherThan(const Binary& binary, Libc own);

Host ReadLinuxHost(Tree& tree, const std::string& program, const Variables& variables);

// The entries of an ld.so.cache that a process on `host` would use. Skips what is malformed.
std::map<std::string, std::string> ParseLoaderCache(std::string_view bytes, const Host& host);

const LoaderRules& GlibcRules();
const LoaderRules& MuslRules();

}  // namespace symdb
