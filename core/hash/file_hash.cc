#include "core/hash/file_hash.h"

#include <openssl/evp.h>

#include <memory>
#include <vector>

namespace symdb {

StatusOr<std::string> HashContent(File& file, const std::string& algorithm,
                                  const std::function<Status()>& may_go_on) {
  const EVP_MD* const method = EVP_get_digestbyname(algorithm.c_str());
  if (method == nullptr) return Invalid("there is no hash called ", algorithm);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  bool ok = context && EVP_DigestInit_ex(context.get(), method, nullptr) == 1;
  std::vector<char> buffer(size_t{128} << 10);
  while (ok) {
    if (may_go_on) RETURN_IF_ERROR(may_go_on());
    ASSIGN_OR_RETURN(const size_t count, file.Read(buffer.data(), buffer.size()));
    if (count == 0) break;
    ok = EVP_DigestUpdate(context.get(), buffer.data(), count) == 1;
  }
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (!ok || EVP_DigestFinal_ex(context.get(), digest, &size) != 1) {
    return absl::InternalError("OpenSSL cannot compute " + algorithm);
  }
  return std::string(digest, digest + size);
}

}  // namespace symdb
