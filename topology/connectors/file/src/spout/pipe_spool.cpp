#include "spout/pipe_spool.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>

namespace teacup::connectors {
namespace {

constexpr int kMostBytesAtOnce = 1 << 20;

}  // namespace

void PipeSpool::open(const std::string& path, std::size_t tasks) {
  const std::scoped_lock lock(mutex_);
  tasks_ = tasks;
  if (file_) return;
  const std::string name = path == "-" ? "standard input" : path;
  if (path == "-") {
    pipe_.emplace(name, Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)));
  } else {
    pipe_.emplace(path, O_RDONLY | O_NONBLOCK);
  }
  if (pipe_->descriptor() < 0) pipe_->refuse("read");
  // With the usual 64 KiB, a fast writer would stand still between two polls. This fails for anything but a pipe.
  ::fcntl(pipe_->descriptor(), F_SETPIPE_SZ, kMostBytesAtOnce);
  std::string pattern = std::filesystem::temp_directory_path() / "teacup-pipe-XXXXXX";
  auto copy = std::make_shared<const OpenFile>(name, Descriptor(::mkostemp(pattern.data(), O_CLOEXEC)));
  if (copy->descriptor() < 0) copy->refuse("make a temporary file for");
  ::unlink(pattern.c_str());
  file_ = std::move(copy);
}

PipeSpool::Extent PipeSpool::extendPast(std::uint64_t known, bool waits) {
  constexpr std::size_t kPiece = std::size_t{64} << 10;
  const std::scoped_lock lock(mutex_);
  if (extent_.size > known) return extent_;
  pollfd input{pipe_->descriptor(), POLLIN, 0};
  std::string piece;
  while (!extent_.isWhole && extent_.size - known < kMostBytesAtOnce) {
    if (::poll(&input, 1, waits ? -1 : 0) <= 0) break;
    piece.resize(kPiece);
    const ssize_t got = ::read(input.fd, piece.data(), piece.size());
    if (got < 0 && errno != EAGAIN && errno != EINTR) pipe_->refuse("read");
    if (got < 0) break;
    file_->write(extent_.size, {piece.data(), static_cast<std::size_t>(got)});
    extent_ = {extent_.size + static_cast<std::uint64_t>(got), got == 0};
  }
  return extent_;
}

void PipeSpool::release(int task, std::uint64_t offset) {
  // This much is kept at the start, for the header, and before the offset.
  constexpr std::uint64_t kKept = std::uint64_t{1} << 20;
  const std::scoped_lock lock(mutex_);
  released_[task] = offset;
  const std::uint64_t least =
      std::ranges::min_element(released_, {}, [](const auto& entry) { return entry.second; })->second;
  if (released_.size() < tasks_ || least <= 2 * kKept) return;
  // Where the file system cannot do this, the copy only takes more room.
  ::fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kKept,
              static_cast<off_t>(least - 2 * kKept));
}

}  // namespace teacup::connectors
