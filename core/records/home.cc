#include "core/records/home.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/abi/signature.h"

namespace symdb {

bool IsVendored(std::string_view path) {
  return WithoutVendorHash(BaseName(path)) != BaseName(path) || Contains(path, ".libs/") ||
         Contains(path, ".dylibs/");
}

bool IsPrivateLibrary(const ArtifactInfo& artifact, std::string_view path) {
  if (artifact.ecosystem == Ecosystem::kConda) return Contains(path, "site-packages/");
  return !Contains(path, ".data/data/");
}

bool IsNamedAfter(std::string_view symbol, std::string_view library) {
  constexpr size_t kShortestWord = 3;
  std::string_view stem = LibraryStem(library);
  ConsumePrefix(stem, "lib");
  const std::string word = Lower(stem.substr(0, stem.find_first_of("_-")));
  if (word.size() < kShortestWord) return false;
  const Signature signature = Signature::Of(symbol);
  // The second, for google::protobuf. The last part of a C++ name is no namespace.
  const size_t parts = signature.path.size() > 2 ? 2 : 1;
  return std::ranges::any_of(std::span(signature.path).first(parts), [&](const Component& part) {
    std::string_view name = part.name;
    ConsumeWhile(name, [](char c) { return c == '_'; });
    return Lower(name).starts_with(word);
  });
}

}  // namespace symdb
