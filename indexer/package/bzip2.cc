// A bzip2 decoder, since libbz2 would be nearly all of the time that a .tar.bz2 takes.
//
// Most of that goes into undoing the Burrows-Wheeler transform, which follows a chain of 900,000
// pointers through a table that no near cache holds. Each step waits for the one before. But the
// chain can be entered anywhere: here it is cut at some hundred places, eight pieces are followed
// at once, and the pieces are put in order afterwards.
#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/os/file.h"
#include "indexer/package/decompress.h"

namespace symdb {
namespace {

constexpr size_t kLargestBlock = 900'000;
constexpr int kLongestCode = 20;
constexpr int kMostSymbols = 258;

Status Corrupt() { return Damaged("its bzip2 data is corrupt"); }

// The most significant bit first. Past the end of the file it gives zeros.
class Bits {
 public:
  Bits(File file, ReadMonitor& monitor) : file_(std::move(file)), monitor_(monitor) {}

  // At least 32 bits, at the top of the word.
  uint64_t Peek() {
    if (count_ < 32) Refill();
    return word_;
  }
  void Drop(int count) {
    word_ <<= count;
    count_ -= count;
  }
  uint32_t Take(int count) {
    const auto value = static_cast<uint32_t>(Peek() >> (64 - count));
    Drop(count);
    return value;
  }
  void Align() { Drop(count_ % 8); }
  bool overran() const { return 8 * (fed_ - file_bytes_) > count_; }
  const Status& status() const { return status_; }

 private:
  void Refill() {
    if (end_ - at_ < 4) [[unlikely]]
      Read();
    uint32_t next = 0;
    std::memcpy(&next, buffer_.data() + at_, 4);
    at_ += 4;
    fed_ += 4;
    word_ |= uint64_t{__builtin_bswap32(next)} << (32 - count_);
    count_ += 32;
  }

  void Read() {
    const StatusOr<size_t> count = file_.Read(buffer_.data(), buffer_.size());
    status_.Update(count.ok() ? monitor_.Advance(*count) : count.status());
    const size_t size = status_.ok() ? *count : 0;
    at_ = 0;
    end_ = std::max<size_t>(4, (size + 3) / 4 * 4);
    std::fill(buffer_.data() + size, buffer_.data() + end_, '\0');
    file_bytes_ += static_cast<int64_t>(size);
  }

  File file_;
  ReadMonitor& monitor_;
  std::string buffer_ = std::string(size_t{128} << 10, '\0');
  size_t at_ = 0;
  size_t end_ = 0;
  uint64_t word_ = 0;
  int count_ = 0;
  int64_t fed_ = 0;  // Into the word, padding included.
  int64_t file_bytes_ = 0;
  Status status_;
};

// A canonical Huffman code.
class Code {
 public:
  bool Read(Bits& bits, int symbols) {
    std::array<uint8_t, kMostSymbols> lengths{};
    int length = static_cast<int>(bits.Take(5));
    for (int i = 0; i < symbols; ++i) {
      while (length >= 1 && length <= kLongestCode && bits.Take(1) != 0)
        length += bits.Take(1) != 0 ? -1 : 1;
      if (length < 1 || length > kLongestCode) return false;
      lengths[i] = length;
    }
    short_.fill(0);
    uint32_t next = 0;  // The next free code, at the top of kLongestCode bits.
    uint32_t rank = 0;
    for (int size = 1; size <= kLongestCode; ++size) {
      const uint32_t step = 1U << (kLongestCode - size);
      first_rank_[size] = rank - next / step;
      for (int i = 0; i < symbols; ++i) {
        if (lengths[i] != size) continue;
        if (next + step > 1U << kLongestCode) return false;
        if (size <= kShort)
          std::fill_n(&short_[next >> (kLongestCode - kShort)], 1U << (kShort - size),
                      i << 5 | size);
        by_rank_[rank++] = i;
        next += step;
      }
      end_[size] = next;
    }
    return true;
  }

  // Negative for bits that are no code.
  int Decode(Bits& bits) const {
    const uint64_t word = bits.Peek();
    if (const uint16_t entry = short_[word >> (64 - kShort)]; entry != 0) [[likely]] {
      bits.Drop(entry & 31);
      return entry >> 5;
    }
    const auto top = static_cast<uint32_t>(word >> (64 - kLongestCode));
    for (int size = kShort + 1; size <= kLongestCode; ++size) {
      if (top >= end_[size]) continue;
      bits.Drop(size);
      return by_rank_[first_rank_[size] + (top >> (kLongestCode - size))];
    }
    return -1;
  }

 private:
  static constexpr int kShort = 10;
  std::array<uint16_t, 1 << kShort> short_{};  // A symbol and its length.
  std::array<uint32_t, kLongestCode + 1> end_{};
  std::array<uint32_t, kLongestCode + 1> first_rank_{};
  std::array<uint16_t, kMostSymbols> by_rank_{};
};

// Moves list[position] to the front, and returns it.
uint8_t MoveToFront(uint8_t* list, size_t position) {
  const uint8_t value = list[position];
  if (position < 16) {
    unsigned __int128 head = 0;
    std::memcpy(&head, list, 16);
    const unsigned __int128 moved = ~static_cast<unsigned __int128>(0) >> (120 - 8 * position);
    head = (head & ~moved) | (head << 8 & moved) | value;
    std::memcpy(list, &head, 16);
  } else {
    std::memmove(list + 1, list, position);
    list[0] = value;
  }
  return value;
}

class Bzip2Stream : public ByteStream {
 public:
  Bzip2Stream(File file, ReadMonitor& monitor) : bits_(std::move(file), monitor) {}

  StatusOr<std::string_view> Next() override {
    while (at_ == size_) {
      if (in_block_ && crc_ != stated_crc_) return Corrupt();
      const Status status = ended_ ? OkStatus() : ReadBlock();
      RETURN_IF_ERROR(bits_.status());
      if (!ended_ && bits_.overran()) return Damaged("it is truncated: its bzip2 data ends early");
      RETURN_IF_ERROR(status);
      if (ended_) return std::string_view();
    }
    // Four equal bytes are followed by a count of more.
    uint8_t* out = output_.data();
    const uint8_t* in = text_.get() + at_;
    const uint8_t* const end = text_.get() + size_;
    while (in < end && out < output_.data() + output_.size() - 512) {
      uint64_t word = 0;
      std::memcpy(&word, in, 8);
      // Of the first five bytes, those that start such a run.
      const uint64_t steps = word ^ word >> 8;
      const uint64_t runs = steps | steps >> 8 | steps >> 16;
      const uint64_t starts = (runs - 0x0101010101) & ~runs & 0x8080808080;
      const ptrdiff_t plain =
          std::min<ptrdiff_t>(starts == 0 ? 5 : std::countr_zero(starts) / 8 + 4, end - in);
      std::memcpy(out, &word, 8);
      in += plain;
      out += plain;
      if (starts != 0 && in < end) {
        out = std::fill_n(out, *in, in[-1]);
        ++in;
      }
    }
    at_ = in - text_.get();
    crc_ = crc32_ieee(crc_, output_.data(), out - output_.data());
    return std::string_view(reinterpret_cast<const char*>(output_.data()), out - output_.data());
  }

 private:
  // Also passes the end of a stream and the start of the next.
  Status ReadBlock() {
    in_block_ = false;
    if (block_limit_ == 0) {
      // Like bzip2 itself, ignore padding after the last stream.
      ended_ = bits_.Peek() >> 56 != 'B';
      if (ended_) return OkStatus();
      const uint32_t level = bits_.Take(32) - 0x425a6830;  // "BZh0"
      if (level < 1 || level > 9) return Corrupt();
      block_limit_ = level * (kLargestBlock / 9);
      stream_crc_ = 0;
    }
    const uint64_t high = bits_.Take(24);
    const uint64_t magic = high << 24 | bits_.Take(24);
    stated_crc_ = bits_.Take(32);
    if (magic == 0x177245385090) {
      block_limit_ = 0;
      bits_.Align();
      return stated_crc_ == stream_crc_ ? OkStatus() : Corrupt();
    }
    if (magic != 0x314159265359) return Corrupt();
    if (bits_.Take(1) != 0)
      return Damaged("its bzip2 data has a randomised block, which only the earliest bzip2 wrote");
    const uint32_t origin = bits_.Take(24);
    const size_t size = ReadSymbols();
    if (origin >= size) return Corrupt();
    Unsort(size, origin);
    stream_crc_ = std::rotl(stream_crc_, 1) ^ stated_crc_;
    crc_ = 0;
    at_ = 0;
    size_ = size;
    in_block_ = true;
    return OkStatus();
  }

  // Fills `text_` and `counts_` with the sorted block. Returns its size, or 0 if it is corrupt.
  size_t ReadSymbols() {
    std::array<uint8_t, 256> order{};
    int used = 0;
    const uint32_t rows = bits_.Take(16);
    for (int row = 0; row < 16; ++row) {
      const uint32_t columns = (rows << row & 0x8000) != 0 ? bits_.Take(16) : 0;
      for (int column = 0; column < 16; ++column) {
        if ((columns << column & 0x8000) != 0) order[used++] = 16 * row + column;
      }
    }
    const uint32_t code_count = bits_.Take(3);
    std::vector<uint8_t> selectors(bits_.Take(15));
    if (used == 0 || code_count < 2 || code_count > codes_.size()) return 0;
    std::array<uint8_t, 16> recent = {0, 1, 2, 3, 4, 5};
    for (uint8_t& selector : selectors) {
      const int position = std::countl_one(bits_.Peek());
      if (position >= static_cast<int>(code_count)) return 0;
      bits_.Drop(position + 1);
      selector = MoveToFront(recent.data(), position);
    }
    for (uint32_t i = 0; i < code_count; ++i) {
      if (!codes_[i].Read(bits_, used + 2)) return 0;
    }

    counts_.fill(0);
    uint8_t* const text = text_.get();
    size_t size = 0;
    size_t run = 0;  // Of the front byte, written in base 2 with the digits 1 and 2.
    size_t digit = 1;
    for (const uint8_t selector : selectors) {
      const Code& code = codes_[selector];
      for (int i = 0; i < 50; ++i) {
        const int symbol = code.Decode(bits_);
        if (symbol < 2) {
          run += digit << (symbol & 1);
          digit *= 2;
          if (symbol < 0 || run > block_limit_ - size) return 0;
          continue;
        }
        std::memset(text + size, order[0], 16);
        if (run > 16) std::memset(text + size, order[0], run);
        counts_[order[0]] += run;
        size += std::exchange(run, 0);
        digit = 1;
        if (symbol == used + 1) return size;
        if (size == block_limit_) return 0;
        ++counts_[text[size++] = MoveToFront(order.data(), symbol - 1)];
      }
    }
    return 0;
  }

  void Unsort(size_t size, uint32_t origin) {
    // A link holds the next position, a mark if a piece starts here, and the byte.
    constexpr uint32_t kStart = 1U << 8;
    constexpr size_t kPieceBytes = 4096;
    uint32_t* const links = links_.get();
    std::exclusive_scan(counts_.begin(), counts_.end(), counts_.begin(), 0U);
    for (uint32_t i = 0; i < size; ++i) links[counts_[text_[i]]++] = i << 9 | text_[i];

    // Piece i starts at the position `first` + i * kPieceBytes.
    struct Piece {
      const uint8_t* begin;
      const uint8_t* end;
      uint32_t next;
    };
    const uint32_t first = origin % kPieceBytes;
    std::vector<Piece> pieces((size - first + kPieceBytes - 1) / kPieceBytes);
    for (size_t i = 0; i < pieces.size(); ++i) links[first + i * kPieceBytes] |= kStart;
    struct Lane {
      uint8_t* out;
      uint32_t position;
      Piece* piece;
    };
    std::array<Lane, kLanes> lanes{};
    size_t started = 0;
    const auto start = [&](Lane& lane) {
      const uint32_t link = links[first + started * kPieceBytes];
      lane.piece = &pieces[started++];
      lane.piece->begin = lane.out;
      *lane.out++ = static_cast<uint8_t>(link);
      lane.position = link >> 9;
    };
    size_t active = std::min(kLanes, pieces.size());
    for (size_t i = 0; i < active; ++i) {
      lanes[i].out = lane_bytes_.get() + i * kLargestBlock;
      start(lanes[i]);
    }
    while (active > 0) {
      for (size_t i = 0; i < active; ++i) {
        Lane& lane = lanes[i];
        const uint32_t link = links[lane.position];
        if ((link & kStart) == 0) [[likely]] {
          *lane.out++ = static_cast<uint8_t>(link);
          lane.position = link >> 9;
          __builtin_prefetch(links + lane.position);
          continue;
        }
        lane.piece->end = lane.out;
        lane.piece->next = lane.position / kPieceBytes;
        started < pieces.size() ? start(lane) : static_cast<void>(lane = lanes[--active]);
      }
    }
    // The chain of a periodic block is a short cycle, which is gone round several times.
    const Piece* piece = &pieces[origin / kPieceBytes];
    for (size_t done = 0; done < size; piece = &pieces[piece->next]) {
      const size_t count = std::min<size_t>(piece->end - piece->begin, size - done);
      std::memcpy(text_.get() + done, piece->begin, count);
      done += count;
    }
    std::memset(text_.get() + size, 0, 8);
  }

  static constexpr size_t kLanes = 8;

  Bits bits_;
  std::array<Code, 6> codes_;
  std::array<uint32_t, 256> counts_{};
  std::unique_ptr<uint8_t[]> text_ = std::make_unique_for_overwrite<uint8_t[]>(kLargestBlock + 16);
  std::unique_ptr<uint32_t[]> links_ = std::make_unique_for_overwrite<uint32_t[]>(kLargestBlock);
  std::unique_ptr<uint8_t[]> lane_bytes_ =
      std::make_unique_for_overwrite<uint8_t[]>(kLanes * kLargestBlock);
  std::vector<uint8_t> output_ = std::vector<uint8_t>(size_t{128} << 10);
  size_t block_limit_ = 0;  // 0 between streams.
  size_t at_ = 0;
  size_t size_ = 0;
  uint32_t crc_ = 0;
  uint32_t stated_crc_ = 0;
  uint32_t stream_crc_ = 0;
  bool in_block_ = false;
  bool ended_ = false;
};

}  // namespace

StatusOr<std::unique_ptr<ByteStream>> DecompressBzip2File(const std::string& path,
                                                          ReadMonitor& monitor) {
  ASSIGN_OR_RETURN(File file, File::Open(path));
  return std::make_unique<Bzip2Stream>(std::move(file), monitor);
}

}  // namespace symdb
