#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace teacup {

struct TextEncoding;

/// Streams a text file as people save it: a byte order mark is dropped, and UTF-16 with one becomes UTF-8. Other
/// bytes pass unchanged. Errors are teacup::Error, with the path and the cause.
class TextReader {
 public:
  /// "-" is standard input.
  explicit TextReader(const std::filesystem::path& path);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader();

  /// Returns whether read() would return at once, waiting up to `milliseconds` for that.
  bool ready(int milliseconds) const;
  /// Appends the next piece to `text`. Returns false at the end of the file.
  bool read(std::string& text);

 private:
  [[noreturn]] void refuse(int error) const;

  std::string name_;
  int descriptor_;
  std::unique_ptr<TextEncoding> encoding_;
  std::string undecoded_;
};

/// Reads a whole file through TextReader. A file larger than `maxBytes` is refused.
std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes);
/// Replaces a regular file in one step, so that a reader sees the old text or the new.
void writeTextFile(const std::filesystem::path& path, std::string_view text);

}  // namespace teacup
