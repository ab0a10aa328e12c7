#include "core/base/utf8.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include "core/os/file.h"

namespace symdb {

StatusOr<std::string> DecodeText(std::string bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  const llvm::ArrayRef<char> marked(bytes.data(), bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(marked)) return bytes;
  std::string text;
  if (!llvm::convertUTF16ToUTF8String(marked, text))
    return Invalid("it starts as UTF-16, and is cut short or damaged");
  return text;
}

StatusOr<std::string> ReadTextFile(const std::string& path, uint64_t limit) {
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, limit));
  StatusOr<std::string> text = DecodeText(std::move(bytes));
  RETURN_IF_ERROR(InContext(path == "-" ? "standard input" : path, text.status()));
  return text;
}

Utf8Char DecodeUtf8(std::string_view text) {
  const auto* start = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = start;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, start + text.size(), &code, llvm::strictConversion) !=
      llvm::conversionOK)
    return {};
  return {code, static_cast<size_t>(next - start), true};
}

}  // namespace symdb
