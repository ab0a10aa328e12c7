// The bytes of format 1. A released index holds them, so they never change: see docs/format.md.
#include <gtest/gtest.h>

#include "db/entry_chunk.h"
#include "db/generations.h"
#include "db/id_list.h"
#include "db/keys.h"
#include "db/name_block.h"
#include "db/named_rows.h"
#include "support.h"
#include "transfer/snapshot.h"

namespace symdb::db {
namespace {

template <class Record>
void ExpectBytes(const Record& record, std::string_view hex) {
  ASSERT_EQ(ToHex(Encode(record)), hex);
  EXPECT_EQ(Encode(Must(Decode<Record>(*FromHex(hex)))), Encode(record));
}

Binary SomeBinary() {
  Binary binary{"p",
                "i",
                {Os::kMacos, Arch::kArm},
                BinaryKind::kExecutable,
                "s",
                {"n"},
                "r",
                std::nullopt,
                "l",
                {{"f", true}},
                5,
                "b",
                {"V"},
                {{"n", "W", true}},
                300};
  SymbolTable table;
  Must(table.Add(Side::kExport, {"_Z1fSs", {{Binding::kWeak, SymbolType::kFunction}, "V"}}));
  Must(table.Add(Side::kImport, {"g", {{.use = Use::kEager}, "W", "n"}}));
  binary.Attach(std::move(table));
  return binary;
}

TEST(Format, RecordsHaveTheirBytes) {
  EXPECT_EQ(kFormatVersion, 3U);
  ExpectBytes(ArtifactInfo{Ecosystem::kWheel,
                           "n",
                           "1",
                           "b",
                           2,
                           "f",
                           "h",
                           300,
                           "s",
                           {"t"},
                           "d",
                           "p",
                           true,
                           false,
                           false,
                           {{Os::kWindows, Arch::kArm}},
                           true,
                           3,
                           4,
                           5,
                           6},
              "01016e013101620201660168ac0201730101740164017001000102010103040506");
  ExpectBytes(Directory{1, 2, {{{Os::kLinux, Arch::kArm}, "s", 65}}}, "0102010001017341");
  ExpectBytes(Band{{{{'h'}, {{3, BinaryKind::kStatic, "p"}}}}},
              "01680000000000000000000000000000000103020170");
  ExpectBytes(ArtifactRef{"wp", 200}, "027770c801");
  ExpectBytes(SeenFile{1, 2, "h"}, "01020168");
  ExpectBytes(
      Meta{1, 2, 3, 4, {5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, {{Ecosystem::kWheel, {}, 17}}}},
      "0102030405060708090a0b0c0d0e0f10010100001101");
  EXPECT_FALSE(
      Must(Decode<Meta>(*FromHex("0102030405060708090a0b0c0d0e0f100101000011"))).has_name_ranges);
}

ArtifactContents SomeContents() {
  return {.dependencies = {"d"},
          .constraints = {"c"},
          .binaries = {SomeBinary()},
          .symlinks = {{"a", "b"}},
          .unreadable = {{"u", "w"}},
          .skipped = {{SkipReason::kNotLoadable, 7}}};
}

std::string Rewritten(std::string_view hex) {
  return Encode(Must(Decode<ArtifactContents>(FromHex(hex).value_or(""))));
}

TEST(Format, ContentsOfEarlierFormatsAreRead) {
  const std::string format1 =
      "0101640101630101700169010101017301016e01017200016c0101660105016201015601016e015701ac"
      "0201af7771b1c21d7a9d132441e59e2c0252010101016101620101750177010307";
  ArtifactContents contents = SomeContents();
  EXPECT_EQ(Rewritten(format1), Encode(contents));
  Binary& binary = contents.binaries[0];
  binary.numpy = {NumpyBuild::Headers::kNumpy2, "f"};
  binary.need_kinds = {NeedKind::kWeak};
  binary.minimum_os = "o";
  binary.linker_version = "l";
  EXPECT_EQ(Rewritten(format1 + "010301660101016f016c"), Encode(contents));
}

TEST(Format, EachFactHasItsTag) {
  ArtifactContents contents = SomeContents();
  Binary& binary = contents.binaries[0];
  binary.numpy = {NumpyBuild::Headers::kNumpy2, "f"};
  binary.need_kinds = {NeedKind::kWeak};
  binary.minimum_os = "o";
  binary.linker_version = "l";
  binary.sdk_version = "k";
  binary.file_version = "v";
  binary.ordinals = {{1, 2}};
  ExpectBytes(contents,
              "80000101640101630101020170020201690302010104010105020173060301016e07030101720902016c"
              "0a04010166010b01050c0201620d030101560e0601016e0157010f02ac021001011110af7771b1c21d7a"
              "9d132441e59e2c02521201011301011403030166150201011602016f1702016c1802016b190201761a03"
              "0101020001016101620101750177010307");
  ExpectBytes(ArtifactInfo{.reader_version = 3, .built = 300},
              "010000000000000000000000000000000000030000"
              "0102ac0200");
}

TEST(Format, AnUnknownTagIsSkipped) {
  EXPECT_EQ(ToHex(Rewritten("8000000001"
                            "01020170"
                            "7f03616263"
                            "00000000")),
            "800000000101020170"
            "00000000");
}

TEST(Format, NamesEntriesAndIdsHaveTheirBytes) {
  EXPECT_EQ(ToHex(NameBlock::Encode(std::vector<std::string_view>{"foo", "fop"})),
            "0003666f6f020170");
  const SymbolTraits traits{
      Binding::kUnique, SymbolType::kIndirect, Use::kLazy, true, false, true, false, true};
  EXPECT_EQ(ToHex(EncodeChunk(std::vector<Entry>{{257, {traits, "V", "o"}, 5}, {300, {}, 5}})),
            "02b6150156016f00000001050100002b0100");
  IdListBuilder ids;
  for (const uint64_t id : {1, 200}) ids.Add(id);
  EXPECT_EQ(ToHex(ids.bytes()), "01c701");
}

TEST(Format, KeysHaveTheirBytes) {
  const std::vector<std::string> all = {keys::Range("f"),
                                        keys::Row(2, Side::kImport, "wp", 1),
                                        NamedRows("f", Side::kImport),
                                        keys::Hash("h"),
                                        keys::Seen("/"),
                                        keys::NameBlock(1),
                                        keys::Info({"wp", 1}),
                                        keys::Band("wp", 1, 2),
                                        keys::Directory("wp"),
                                        keys::Contents({"wp", 1}),
                                        keys::Entries("wp", 1, 2, Side::kExport)};
  EXPECT_EQ(ToHex(Join(all, "\xff")),
            "6b66ff6f0000000269777000000001ff6e660069ff6868ff662fff6200000001ff707770006100000001ff"
            "70777000620000000100"
            "000002ff7077700064ff6377700000000001ff65777000000000010000000265");
}

TEST(Format, ASnapshotOfFormatOneIsRead) {
  File file = Must(File::Temporary(""));
  Must(file.WriteAt(
      0, *FromHex(
             "73796d646220736e617073686f7420310a28b52ffd04787d0700040d760101700131000020702d312d63"
             "7033316c696e75785f7838365f36342e77686c209201485cab8aaadfa744d0bc52f55dff4641a707cbf6"
             "df5814d9479cd2d2b819920b000118000000000101e2fbb8d9063f00000104782e736f12736974652d70"
             "61636b616765732f782e736f009cb39a8b01838d3a53f7856fea6f926202000000001500000200016608"
             "0000000167080076010170013232fed6cd6cde15a6189aea004b47fb09a8b5889303dabe242abe082b46"
             "ef733d2088eb7df9c7fad42136f66856d744e5270712000168000b004d53446e0670ad10981ec4851a51"
             "08b2379c7cbba0ad0800ce5b96591a89a8")));
  std::vector<std::string> seen;
  Must(ReadSnapshot(file, [&seen](const Artifact& artifact) {
    std::vector<std::string> names;
    for (const Symbol& symbol : artifact.contents.binaries.at(0).table->symbols(Side::kExport))
      names.emplace_back(symbol.name);
    seen.push_back(Cat(artifact.info.version, ' ', Join(names, ",")));
    return OkStatus();
  }));
  EXPECT_EQ(Join(seen, "; "), "1 f,g; 2 g,h");
}

}  // namespace
}  // namespace symdb::db
