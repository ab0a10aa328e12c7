#include "core/records/artifact.h"

#include "core/base/add_once.h"
#include "core/base/text.h"
#include "core/packaging/secrets.h"

namespace symdb {

void HideSecrets(ArtifactContents& contents) {
  for (std::string& requirement : contents.dependencies) requirement = WithoutSecrets(requirement);
  for (std::string& requirement : contents.constraints) requirement = WithoutSecrets(requirement);
}

std::vector<std::string> AbiTagsOf(const ArtifactInfo& info, const ArtifactContents& contents) {
  std::vector<std::string> tags;
  for (const std::string& tag : info.tags) {
    const std::vector<std::string_view> parts = Split(tag, '-');
    if (parts.size() == 3 && parts[1] != "none") AddOnce(tags, std::string(parts[1]));
  }
  // conda says it with a dependency such as "python_abi 3.13.* *_cp313t".
  for (const std::string& dependency : contents.dependencies) {
    const std::vector<std::string_view> words = Words(dependency);
    if (words.size() == 3 && words[0] == "python_abi")
      AddOnce(tags, std::string(words[2].substr(words[2].find('_') + 1)));
    if (!words.empty() && words[0] == "_python_abi3_support") AddOnce(tags, std::string("abi3"));
  }
  return tags;
}

}  // namespace symdb
