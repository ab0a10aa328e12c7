#include "core/os/watch/output_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/limits.h"
#include "core/os/file.h"

namespace symdb {
namespace {

constexpr int kFirstFreeDescriptor = 3;

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    pollfd room{descriptor, POLLOUT};
    if (count < 0 && (errno != EAGAIN || poll(&room, 1, -1) < 0)) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace

bool OutputRelay::InterposeAll(std::vector<OutputRelay>& relays) {
  struct stat output{};
  struct stat error{};
  const bool has_output = fstat(STDOUT_FILENO, &output) == 0;
  const bool has_error = fstat(STDERR_FILENO, &error) == 0;
  if (has_error && !relays.emplace_back().Interpose(STDERR_FILENO)) return false;
  if (!has_output) return true;
  if (!has_error || output.st_dev != error.st_dev || output.st_ino != error.st_ino)
    return relays.emplace_back().Interpose(STDOUT_FILENO);
  // Through two channels, their lines would lose their order.
  return S_ISREG(output.st_mode) || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

bool OutputRelay::Interpose(int stream) {
  struct stat status{};
  fstat(stream, &status);
  if (S_ISREG(status.st_mode)) {
    const bool appends = (fcntl(stream, F_GETFL) & O_APPEND) != 0;
    file_start_ = appends ? status.st_size : lseek(stream, 0, SEEK_CUR);
    destination_ = open(Cat("/proc/self/fd/", stream).c_str(), O_RDONLY | O_CLOEXEC);
    if (destination_ >= 0) return true;
    file_start_.reset();
  }
  destination_ = fcntl(stream, F_DUPFD_CLOEXEC, kFirstFreeDescriptor);
  std::array<int, 2> ends{};
  termios modes{};
  if (tcgetattr(stream, &modes) == 0) {
    modes.c_oflag &= ~OPOST;  // The real terminal does that.
    modes_ = modes;
    if (openpty(ends.data(), &ends[1], nullptr, &modes, nullptr) != 0) return false;
  } else if (pipe(ends.data()) != 0) {
    return false;
  }
  source_ = ends[0];
  fcntl(source_, F_SETFD, FD_CLOEXEC);
  fcntl(source_, F_SETFL, O_NONBLOCK);
  TakeNewSize();
  return dup2(ends[1], stream) >= 0 && close(ends[1]) == 0;
}

bool OutputRelay::TakeNewSize() const {
  winsize real{};
  winsize own{};
  if (!modes_ || ioctl(destination_, TIOCGWINSZ, &real) != 0 ||
      ioctl(source_, TIOCGWINSZ, &own) != 0)
    return false;
  return (real.ws_row != own.ws_row || real.ws_col != own.ws_col) &&
         ioctl(source_, TIOCSWINSZ, &real) == 0;
}

// curses sets the modes of its output, and means those of its input, which is the real terminal.
void OutputRelay::CopyInputModes() {
  termios own{};
  termios real{};
  if (!modes_ || tcgetattr(source_, &own) != 0 || tcgetattr(destination_, &real) != 0) return;
  if (own.c_iflag == modes_->c_iflag && own.c_lflag == modes_->c_lflag) return;
  modes_ = own;
  own.c_oflag = real.c_oflag;
  own.c_cflag = real.c_cflag;
  tcsetattr(destination_, TCSANOW, &own);
}

void OutputRelay::End() {
  close(std::exchange(source_, -1));
  close(std::exchange(destination_, -1));
}

void OutputRelay::PassOn() {
  // So that a command that never stops writing leaves time for the rest.
  constexpr int kMostReads = 64;
  if (source_ < 0) return;
  CopyInputModes();
  std::array<char, 65536> buffer{};
  for (int reads = 0; reads < kMostReads; ++reads) {
    const ssize_t count = read(source_, buffer.data(), buffer.size());
    if (count < 0 && errno == EAGAIN) break;
    if (count > 0) kept_.append(buffer.data(), count);
    if (count <= 0 || !WriteAll(destination_, {buffer.data(), static_cast<size_t>(count)}))
      return End();
    if (kept_.size() > 2 * limits::kKeptErrorBytes) {
      kept_.erase(0, kept_.size() - limits::kKeptErrorBytes);
      is_cut_ = true;
    }
  }
  // If the reader has gone, the command's next write fails as it would have without symdb.
  pollfd reader{destination_, 0};
  if (poll(&reader, 1, 0) > 0) End();
}

std::string OutputRelay::TakeEnd(bool& is_cut) {
  struct stat status{};
  if (file_start_ && fstat(destination_, &status) == 0 && status.st_size > *file_start_) {
    const off_t start =
        std::max<off_t>(*file_start_, status.st_size - off_t{limits::kKeptErrorBytes});
    is_cut_ = start > *file_start_;
    kept_.resize(status.st_size - start);
    kept_.resize(std::max<ssize_t>(pread(destination_, kept_.data(), kept_.size(), start), 0));
  }
  if (file_start_) close(std::exchange(destination_, -1));
  is_cut = is_cut || is_cut_;
  return std::move(kept_);
}

}  // namespace symdb
