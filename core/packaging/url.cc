#include "core/packaging/url.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::string_view UpToPath(std::string_view text) {
  return text.substr(0, text.find_first_of("/?#"));
}

bool HasValidPort(std::string_view host) {
  const size_t colon = host.rfind(':');
  return colon == kNowhere || host.ends_with(']') || AllDigits(host.substr(colon + 1));
}

// "example.org", "localhost:80" and "127.0.0.1" do. "ss", "Release" and "v1.2" do not.
bool LooksLikeHost(std::string_view host) {
  if (!HasValidPort(host)) return false;
  if (host.starts_with('[')) return true;
  const std::string_view name = host.substr(0, host.find(':'));
  const std::vector<std::string_view> labels = Split(name, '.');
  if (labels.size() == 4 && std::ranges::all_of(labels, AllDigits)) return true;
  const bool has_domain =
      labels.size() > 1 && labels.back().size() > 1 && std::ranges::all_of(labels.back(), IsLetter);
  return has_domain || name == "localhost";
}

// An "@" after the host may belong to the path, as in Git's "repo@v1" and Azure's "feed@Release".
// Or it ends a password in which nobody escaped a "/", "?" or "#".
bool PasswordMayGoOn(const UrlParts& parts, std::string_view after_host) {
  const size_t at = after_host.rfind('@');
  if (at == kNowhere) return false;
  const bool host_follows = LooksLikeHost(UpToPath(after_host.substr(at + 1)));
  if (LooksLikeHost(parts.host)) return host_follows && !parts.login.empty();
  return host_follows || !parts.login.empty() || Contains(parts.host, ":");
}

}  // namespace

std::optional<UrlParts> SplitUrl(std::string_view url) {
  const size_t mark = url.find("://");
  if (mark == kNowhere) return std::nullopt;
  UrlParts parts{.scheme = url.substr(0, mark), .host = UpToPath(url.substr(mark + 3))};
  const std::string_view rest = url.substr(mark + 3 + parts.host.size());
  if (const size_t at = parts.host.rfind('@'); at != kNowhere) {
    parts.login = parts.host.substr(0, at);
    parts.host.remove_prefix(at + 1);
  }
  parts.path = rest.substr(0, rest.find_first_of("?#"));
  parts.query = rest.substr(parts.path.size());
  if (!parts.IsFile() && (!HasValidPort(parts.host) || PasswordMayGoOn(parts, rest)))
    return std::nullopt;
  return parts;
}

std::string WithoutCredentials(std::string_view url) {
  if (!Contains(url, "://")) {  // conda may name a channel by its host alone.
    const std::string_view first = url.substr(0, url.find('/'));
    const bool host = Contains(first, ".") && !first.starts_with('.') && Contains(url, "/t/");
    return host ? WithoutCredentials(Cat("://", url)).substr(3) : std::string(url);
  }
  const std::optional<UrlParts> parts = SplitUrl(url);
  if (!parts) return Cat(url.substr(0, url.find("://")), "://");
  std::string path(parts->path);
  const size_t token = path.find("/t/");
  if (token != kNowhere && token + 3 < path.size() && !parts->IsFile())
    path.erase(token, std::min(path.find('/', token + 3), path.size()) - token);
  return Cat(parts->scheme, "://", parts->host, path);
}

bool IsCondaSubdir(std::string_view name) {
  if (name == "noarch") return true;
  const bool has_system =
      ConsumePrefix(name, "linux-") || ConsumePrefix(name, "osx-") || ConsumePrefix(name, "win-");
  return has_system && Contains(" 32 64 aarch64 arm64 armv6l armv7l ppc64 ppc64le riscv64 s390x ",
                                Cat(' ', name, ' '));
}

std::string ChannelName(std::string_view channel) {
  const std::string plain = WithoutCredentials(channel);
  std::string_view name = plain;
  ConsumeSuffix(name, "/");
  if (Contains(name, "/") && IsCondaSubdir(BaseName(name))) name = DirName(name);
  return std::string(name);
}

std::string PercentEncode(std::string_view text, std::string_view kept) {
  std::string out;
  for (const char c : text) {
    const bool plain = IsWordChar(c) || c == '.' || c == '-' || Contains(kept, {&c, 1});
    out += plain ? std::string(1, c) : '%' + ToHex({&c, 1});
  }
  return out;
}

std::string FileUrlOf(std::string_view path) {
  const std::string_view drive = path.starts_with('/') ? "" : VolumeOf(path);
  return Cat("file://", drive.empty() ? "" : "/", drive,
             PercentEncode(path.substr(drive.size()), "/+"));
}

std::string PathOfFileUrl(std::string_view url) {
  if (!ConsumePrefix(url, "file://") || url.empty()) return "";
  const std::string path = PercentDecode(url);
  const bool has_drive = VolumeOf(std::string_view(path).substr(1)).ends_with(':');
  return PortablePath(has_drive ? path.substr(1) : path);
}

}  // namespace symdb
