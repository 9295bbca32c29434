#include <teacup/errors.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "formats/text_encoding.hpp"

namespace teacup {

TextReader::TextReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : text::quote(path.string())),
      descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) refuse(errno);
  if (struct stat status{}; ::fstat(descriptor_, &status) == 0 && S_ISDIR(status.st_mode)) {
    ::close(descriptor_);
    refuse(EISDIR);
  }
}

TextReader::~TextReader() { ::close(descriptor_); }

void TextReader::refuse(int error) const {
  throw Error(text::cat("cannot read ", name_, ": ", std::generic_category().message(error)));
}

bool TextReader::ready(int milliseconds) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  return ::poll(&wanted, 1, milliseconds) > 0;
}

bool TextReader::read(std::string& text) {
  constexpr std::size_t kPiece = std::size_t{64} << 10;
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + kPiece);
  ssize_t got = 0;
  while (true) {
    got = ::read(descriptor_, undecoded_.data() + kept, kPiece);
    if (got >= 0) break;
    if (errno == EAGAIN) {
      ready(-1);
    } else if (errno != EINTR) {
      refuse(errno);
    }
  }
  undecoded_.resize(kept + static_cast<std::size_t>(got));
  const bool atEnd = got == 0;
  if (!encoding_) {
    const std::optional<TextEncoding> found = TextEncoding::of(undecoded_, atEnd, name_);
    if (!found) return true;  // A pipe has delivered part of a mark.
    encoding_ = std::make_unique<TextEncoding>(*found);
    undecoded_.erase(0, found->markLength);
  }
  const std::size_t taken = encoding_->decode(undecoded_, atEnd, text);
  undecoded_.erase(0, taken);
  return !atEnd;
}

std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes) {
  TextReader reader(path);
  std::string whole;
  while (reader.read(whole)) {
    if (whole.size() > maxBytes) {
      throw Error(text::cat(path.string(), ": larger than the limit of ", maxBytes >> 20, " MiB"));
    }
  }
  return whole;
}

void writeTextFile(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  const auto status = std::filesystem::symlink_status(path, error);
  const bool inPlace = std::filesystem::exists(status) && !std::filesystem::is_regular_file(status);
  const std::string target = inPlace ? path.string() : text::cat(path.string(), ".", ::getpid(), ".part");
  std::ofstream out(target, std::ios::binary);
  out << content;
  out.close();
  if (out && (inPlace || ::rename(target.c_str(), path.c_str()) == 0)) return;
  const std::string cause = std::generic_category().message(errno);
  if (!inPlace) ::unlink(target.c_str());
  throw Error(text::cat("cannot write ", text::quote(path.string()), ": ", cause));
}

}  // namespace teacup
