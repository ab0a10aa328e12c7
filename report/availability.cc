#include "report/availability.h"

#include <algorithm>

#include "report/json_fields.h"
#include "report/phrases.h"

namespace symdb {
namespace {

constexpr size_t kMostListedVersions = 10;
constexpr size_t kMostPlaces = 4;

template <class Predicate>
std::vector<uint32_t> Positions(const Availability& availability, Predicate wanted) {
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < availability.versions.size(); ++i) {
    if (wanted(availability.versions[i])) positions.push_back(i);
  }
  return positions;
}

bool IsPresent(const VersionStatus& status) { return status.with > 0; }
bool IsAbsent(const VersionStatus& status) { return status.absent(); }
bool IsUndetermined(const VersionStatus& status) { return status.with == 0 && status.unsure > 0; }
bool IsPartial(const VersionStatus& status) {
  return status.with > 0 && status.with < status.builds;
}

std::string PlaceName(const Place& place) {
  std::string name = place.paths.back();
  if (place.paths.size() > 1)
    Append(name, " (", Counted(place.paths.size() - 1, "other path"), ')');
  if (place.kind == BinaryKind::kStatic) name += " (static archive)";
  if (place.kind == BinaryKind::kExecutable) name += " (executable)";
  return name;
}

}  // namespace

std::string PackageHeading(const Availability& availability) {
  return Cat(Printable(availability.package), "  ", Name(availability.ecosystem), ' ',
             PlatformName(availability.platform));
}

std::string VersionList(std::span<const VersionStatus> versions,
                        std::span<const uint32_t> positions) {
  std::vector<std::string> parts;
  for (size_t begin = 0, end = 1; begin < positions.size(); begin = end++) {
    const VersionStatus& first = versions[positions[begin]];
    while (positions.size() > kMostListedVersions && end < positions.size() && !IsPartial(first) &&
           positions[end] == positions[end - 1] + 1 && !IsPartial(versions[positions[end]])) {
      ++end;
    }
    if (end - begin > 2) {
      parts.push_back(Cat(first.version, " to ", versions[positions[end - 1]].version, " (",
                          end - begin, " indexed versions)"));
    } else {
      end = begin + 1;
      parts.push_back(IsPartial(first)
                          ? Cat(first.version, " (", first.with, " of ", first.builds, " builds)")
                          : first.version);
    }
  }
  return Printable(Join(parts, ", "));
}

std::string VersionsWith(const Availability& availability) {
  return VersionList(availability.versions, Positions(availability, IsPresent));
}

std::string AvailabilityText(const Availability& availability, std::string_view verb,
                             std::string_view otherwise) {
  const std::vector<Place>& places = availability.places;
  std::string out = Cat("  ", PackageHeading(availability));
  if (places.size() == 1) Append(out, "  ", Printable(PlaceName(places[0])));
  out += '\n';

  std::vector<std::vector<std::string>> rows;
  const auto add_row = [&](std::string_view label, const std::vector<uint32_t>& positions,
                           std::string_view remark = "") {
    if (positions.empty()) return;
    rows.push_back(
        {std::string(label), Cat(VersionList(availability.versions, positions), remark)});
  };
  const std::vector<uint32_t> with = Positions(availability, IsPresent);
  add_row(verb, with);
  add_row(otherwise, Positions(availability, IsAbsent));
  add_row("unknown for", Positions(availability, IsUndetermined), " (a binary could not be read)");
  if (std::ranges::any_of(availability.symbol_versions,
                          [](const auto& suffix) { return !suffix.empty(); })) {
    std::vector<std::string> suffixes = availability.symbol_versions;
    std::ranges::replace(suffixes, "", "none");
    rows.push_back({"version", Join(suffixes, ", ")});
  }
  for (size_t i = 0; places.size() > 1 && i < std::min(places.size(), kMostPlaces); ++i) {
    std::string text = PlaceName(places[i]);
    if (places[i].versions != with) {
      // Counts of builds are for the package as a whole, not for one library.
      std::vector<VersionStatus> plain = availability.versions;
      for (VersionStatus& status : plain) status.with = 0;
      Append(text, ": ", VersionList(plain, places[i].versions));
    }
    rows.push_back({i == 0 ? "in" : "", text});
  }
  if (places.size() > kMostPlaces)
    rows.push_back({"", Cat("and ", Grouped(places.size() - kMostPlaces), " more")});
  return out + Columns(rows, "    ");
}

void JsonAbsent(JsonWriter& json, const std::vector<Availability>& availability) {
  for (const auto& [key, wanted] :
       {std::pair("absent", &IsAbsent), {"undetermined", &IsUndetermined}}) {
    json.Array(key, [&] {
      for (const Availability& package : availability) {
        if (std::ranges::none_of(package.versions, wanted)) continue;
        json.Item([&] {
          json.Field("ecosystem", package.ecosystem);
          json.Field("package", package.package);
          JsonFields(json, package.platform);
          json.Array("versions", [&] {
            for (const VersionStatus& status : package.versions) {
              if (wanted(status)) json.Value(status.version);
            }
          });
        });
      }
    });
  }
}

}  // namespace symdb
