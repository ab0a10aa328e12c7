// Python's Simple repository API (PEP 503, 592, 691 and 700), and pages of links.
#include <libxml/HTMLparser.h>

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "core/base/json_input.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/package_file_name.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "indexer/remote/listing.h"

namespace symdb {
namespace {

constexpr std::string_view kAccept =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "
    "text/html;q=0.1";

struct Link {
  std::string url;
  std::string name;
  std::string sha256;  // In hex.
  std::string requires_python;
  uint64_t size = 0;
  bool yanked = false;
  std::string stamp;
  std::string other_hash;  // These two are as in ListedFile.
  std::string metadata_hash;
  std::string serial;  // Of a project.
};

struct Page {
  std::string base;
  std::string api_version = "1.0";
  std::vector<Link> links;
  std::string serial;
  bool says_it_lists = false;  // Even with no links, it is a page of an index.
};

void StartElement(void* context, const xmlChar* element, const xmlChar** attributes) {
  const auto text = [](const xmlChar* bytes) {
    return std::string(bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes));
  };
  Page& page = *static_cast<Page*>(context);
  std::map<std::string, std::string> values;
  for (; attributes != nullptr && attributes[0] != nullptr; attributes += 2)
    values[text(attributes[0])] = text(attributes[1]);
  if (text(element) == "meta" && values["name"] == "pypi:repository-version")
    page.api_version = values["content"];
  if (text(element) == "base" && !values["href"].empty())
    page.base = ResolveUrl(page.base, values["href"]);
  if (text(element) != "a") return;
  const std::string& href = values["href"];
  Link& link = page.links.emplace_back();
  link.url = href.substr(0, href.find('#'));
  link.stamp = href.substr(link.url.size());
  link.requires_python = values["data-requires-python"];
  link.yanked = values.contains("data-yanked");
  std::string_view fragment = link.stamp;
  if (ConsumePrefix(fragment, "#sha256=")) {
    link.sha256 = fragment.substr(0, 64);
  } else if (ConsumePrefix(fragment, "#")) {
    link.other_hash = fragment.substr(0, fragment.find('&'));
  }
  for (const char* name : {"data-dist-info-metadata", "data-core-metadata"}) {
    if (std::string_view hash = values[name]; ConsumePrefix(hash, "sha256="))
      link.metadata_hash = hash;
  }
}

void ReadHtml(std::string html, Page& page) {
  // libxml2 stops there, and pip reads on.
  for (const char* end : {"</html>", "</HTML>"}) html = ReplaceAll(html, end, "");
  static const bool kReady = (xmlInitParser(), true);
  htmlSAXHandler handler{};
  handler.startElement = StartElement;
  const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(
      htmlCreatePushParserCtxt(&handler, &page, nullptr, 0, nullptr, XML_CHAR_ENCODING_UTF8),
      htmlFreeParserCtxt);
  if (!kReady || !parser) return;
  htmlCtxtUseOptions(parser.get(), HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET |
                                       HTML_PARSE_RECOVER);
  htmlParseChunk(parser.get(), html.data(), static_cast<int>(html.size()), 1);
}

StatusOr<Page> ReadPage(Document& document) {
  ASSIGN_OR_RETURN(std::string body, ReadFile(document.file.DescriptorPath(), limits::kPageBytes));
  Page page{document.reply.url};
  page.says_it_lists = Contains(body, "\"files\"") || Contains(body, "pypi:repository-version") ||
                       Contains(body, ">Links for ");
  if (Contains(document.reply.content_type, "json") || Trim(body).starts_with('{')) {
    Link link;
    RETURN_IF_ERROR(VisitJson(std::move(body), [&](std::string_view key, std::string_view value) {
      if (key == "meta.api-version") page.api_version = value;
      if (key == "meta._last-serial") page.serial = value;
      if (!ConsumePrefix(key, "files[]") && !ConsumePrefix(key, "projects[]")) return;
      if (key == ".url") link.url = value.substr(0, value.find('#'));
      if (key == ".filename" || key == ".name") link.name = value;
      if (key == ".hashes.sha256") link.sha256 = value;
      if (key == ".requires-python") link.requires_python = value;
      if (key == ".upload-time" || key.starts_with(".hashes.")) link.stamp += value;
      if (std::string_view name = key; ConsumePrefix(name, ".hashes.") && name != "sha256")
        link.other_hash = Cat(name, '=', value);
      if (key == ".core-metadata.sha256" || key == ".dist-info-metadata.sha256")
        link.metadata_hash = value;
      if (key == "._last-serial" && AllDigits(value)) link.serial = value;
      if (key == ".size") link.size = ParseUnsigned(value).value_or(0);
      if (key == ".yanked") link.yanked = value != "false" && !value.empty();
      if (key.empty()) page.links.push_back(std::exchange(link, {}));
    }));
  } else {
    ReadHtml(std::move(body), page);
  }
  if (!page.api_version.starts_with("1."))
    return Damaged("it speaks version ", page.api_version, " of the Simple API: use a newer symdb");
  for (Link& link : page.links) {
    std::string_view path = std::string_view(link.url).substr(0, link.url.find('?'));
    if (!ConsumeSuffix(path, "/index.html")) ConsumeSuffix(path, "/");
    if (link.name.empty()) link.name = PercentDecode(BaseName(path));
  }
  return page;
}

std::vector<ListedFile> WheelsOf(const Page& page, const std::string& source) {
  std::vector<ListedFile> files;
  for (const Link& link : page.links) {
    std::string_view stem = link.name;
    const std::optional<WheelName> wheel =
        ConsumeSuffix(stem, ".whl") && !Contains(stem, "/") ? ParseWheelStem(stem) : std::nullopt;
    if (!wheel) continue;
    ListedFile file{ResolveUrl(page.base, link.url),
                    {.name = NormalizeName(wheel->name),
                     .version = wheel->version,
                     .build = wheel->build,
                     .file_name = link.name,
                     .sha256 = link.sha256.size() == 64 ? FromHex(link.sha256).value_or("") : "",
                     .size = link.size,
                     .source = source,
                     .tags = wheel->tags,
                     .requires_python = link.requires_python,
                     .yanked = link.yanked}};
    file.stamp = link.stamp;
    file.other_hash = link.other_hash;
    file.metadata_hash = link.metadata_hash;
    if (!file.url.empty()) files.push_back(std::move(file));
  }
  return files;
}

// Of a wheel or a source archive, whose name starts with the project's in any spelling.
std::string VersionInFileName(std::string_view name, const std::string& project) {
  std::string_view version = name.substr(std::min(project.size() + 1, name.size()));
  for (const char* end : {"-", ".tar.", ".zip"}) version = version.substr(0, version.find(end));
  return std::string(version);
}

// A folder on disk stands for a page with a link to each of its entries.
std::optional<Page> FolderPage(const std::string& url) {
  const std::string folder = PathOfFileUrl(url);
  if (!IsFolder(folder) || Exists(folder + "/index.html")) return std::nullopt;
  Page page{.base = url, .says_it_lists = true};
  for (const auto& [name, type] : ListFolder(folder)) {
    const std::string path = JoinPath(folder, name);
    const FileFacts facts = FactsOfFile(path).value_or(FileFacts());
    page.links.push_back({.url = AsUrl(path),
                          .name = name,
                          .size = facts.type == FileType::kRegular ? facts.size : 0,
                          .stamp = Cat(facts.modified_ns)});
  }
  return page;
}

template <class Fetch>
StatusOr<std::optional<Page>> FetchPage(const std::string& url, Fetch fetch) {
  if (std::optional<Page> page = FolderPage(url)) return page;
  const bool folder = IsFolder(PathOfFileUrl(url));
  ASSIGN_OR_RETURN(Document document,
                   fetch(HttpRequest{.url = folder ? Below(url, "index.html") : url,
                                     .accept = std::string(kAccept),
                                     .compressed = true}));
  if (document.absent()) return std::nullopt;
  ASSIGN_OR_RETURN(Page page, ReadPage(document));
  return page;
}

// `place` names it in an error.
template <class Fetch>
StatusOr<std::optional<Page>> GetPage(const std::string& url, std::string_view place, Fetch fetch) {
  StatusOr<std::optional<Page>> page = FetchPage(url, fetch);
  RETURN_IF_ERROR(InContext(place, page.status()));
  return page;
}

}  // namespace

StatusOr<std::vector<ListedProject>> Lister::Projects(const std::string& index) {
  ASSIGN_OR_RETURN(const std::optional<Page> page,
                   GetPage(Below(index, ""), PublicAddress(index), [&](HttpRequest request) {
                     return Fetch(index, std::move(request), {});
                   }));
  if (!page) return absl::UnknownError(Cat("there is no index at ", PublicAddress(index)));
  std::vector<ListedProject> names;
  for (const Link& link : page->links) {
    const std::string name = NormalizeName(link.name);
    if (!name.empty() && name != "-" &&
        std::ranges::all_of(name, [](char c) { return IsWordChar(c) || c == '-'; }))
      names.push_back({name, link.serial});
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names, {}, &ListedProject::name).begin(), names.end());
  return names;
}

StatusOr<std::optional<std::vector<ListedFile>>> Lister::Wheels(const std::string& index,
                                                                const ListedProject& listed,
                                                                std::set<ListedRelease>& releases) {
  const std::string& project = listed.name;
  const std::string url = Below(index, project + '/');
  const std::string place = Cat("the page of ", project, " at ", PublicAddress(index));
  // A kept page is not asked for again, so only one that is whole and current may stay.
  absl::Cleanup forget = [&] {
    if (!listed.serial.empty()) Forget(url);
  };
  ASSIGN_OR_RETURN(const std::optional<Page> page, GetPage(url, place, [&](HttpRequest request) {
                     return Fetch(index, std::move(request), {.name = listed.serial});
                   }));
  if (!page) return std::nullopt;
  const auto is_of_project = [&project](const Link& link) {
    return NormalizeName(link.name).starts_with(project + '-');
  };
  if (!page->says_it_lists && std::ranges::none_of(page->links, is_of_project)) {
    return Damaged(place, " lists no file of ", project,
                   ", as if it were a log-in or maintenance page");
  }
  const bool lags =
      !page->serial.empty() && ParseUnsigned(page->serial) < ParseUnsigned(listed.serial);
  if (!lags) std::move(forget).Cancel();
  const std::string source = PublicAddress(index);
  for (const Link& link : page->links) {
    if (is_of_project(link)) releases.insert({source, VersionInFileName(link.name, project)});
  }
  std::vector<ListedFile> files = WheelsOf(*page, source);
  std::erase_if(files, [&project](const ListedFile& file) { return file.info.name != project; });
  return files;
}

StatusOr<std::vector<ListedFile>> Lister::Links(const std::string& address) {
  ASSIGN_OR_RETURN(const std::optional<Page> page,
                   GetPage(address, PublicAddress(address), [&](HttpRequest request) {
                     return Fetch(address, std::move(request), {});
                   }));
  if (!page) return absl::UnknownError(Cat("there is no page at ", PublicAddress(address)));
  return WheelsOf(*page, Cat(kFindLinksMark, PublicAddress(address)));
}

}  // namespace symdb
