#include <teacup/errors.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

namespace teacup {
namespace {

void appendUtf8(std::string& text, char32_t point) {
  const int extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((extra == 0 ? 0 : 0xFF80U >> extra) | point >> 6 * extra);
  for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
}

}  // namespace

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
  while ((got = ::read(descriptor_, undecoded_.data() + kept, kPiece)) < 0) {
    if (errno == EAGAIN) {
      ready(-1);
    } else if (errno != EINTR) {
      refuse(errno);
    }
  }
  undecoded_.resize(kept + static_cast<std::size_t>(got));
  const bool atEnd = got == 0;
  if (encoding_ == Encoding::Unknown) detectEncoding(atEnd);
  if (encoding_ == Encoding::Utf8) {
    text += undecoded_;
    undecoded_.clear();
  } else if (encoding_ != Encoding::Unknown) {
    decodeUtf16(text, atEnd);
  }
  return !atEnd;
}

void TextReader::detectEncoding(bool atEnd) {
  constexpr std::pair<std::string_view, Encoding> kMarks[] = {
      {"\xEF\xBB\xBF", Encoding::Utf8}, {"\xFF\xFE", Encoding::Utf16Little}, {"\xFE\xFF", Encoding::Utf16Big}};
  using namespace std::string_view_literals;
  for (const std::string_view mark : {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv}) {
    if (undecoded_.starts_with(mark))
      throw Error(text::cat("cannot read ", name_, ": it is UTF-32; save it as UTF-8"));
    if (!atEnd && mark.starts_with(undecoded_)) return;
  }
  for (const auto& [mark, encoding] : kMarks) {
    if (undecoded_.starts_with(mark)) {
      undecoded_.erase(0, mark.size());
      encoding_ = encoding;
      return;
    }
    if (!atEnd && mark.starts_with(undecoded_)) return;  // A pipe has delivered part of a mark.
  }
  encoding_ = Encoding::Utf8;
}

void TextReader::decodeUtf16(std::string& text, bool atEnd) {
  const std::size_t high = encoding_ == Encoding::Utf16Little ? 1 : 0;
  const auto unitAt = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(undecoded_[at + high]) * 256U +
           static_cast<unsigned char>(undecoded_[at + 1 - high]);
  };
  std::size_t at = 0;
  for (; at + 2 <= undecoded_.size(); at += 2) {
    char32_t point = unitAt(at);
    if ((point & 0xFC00) == 0xD800) {
      if (at + 4 > undecoded_.size()) break;
      if ((unitAt(at + 2) & 0xFC00) == 0xDC00) {
        at += 2;
        point = 0x10000 + ((point & 0x3FF) << 10 | (unitAt(at) & 0x3FF));
      }
    }
    appendUtf8(text, point >= 0xD800 && point < 0xE000 ? 0xFFFD : point);
  }
  undecoded_.erase(0, at);
  if (atEnd && !undecoded_.empty()) appendUtf8(text, 0xFFFD);
}

std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes) {
  TextReader reader(path);
  std::string whole;
  while (reader.read(whole)) {
    if (whole.size() > maxBytes)
      throw Error(text::cat(path.string(), ": larger than the limit of ", maxBytes >> 20, " MiB"));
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
