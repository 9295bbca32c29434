#pragma once

#include <teacup/errors.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <optional>

namespace teacup {

/// Writes a message of the multi-language protocol, which is JSON followed by a line "end".
inline std::string frame(const Value& message) { return toJson(message) + "\nend\n"; }

/// Cuts a stream of bytes into messages. What is not the protocol throws teacup::Error as soon as that is plain.
class MessageReader {
 public:
  void append(std::string_view bytes) {
    buffer_.erase(0, start_);
    line_ -= start_;
    searched_ -= start_;
    start_ = 0;
    buffer_ += bytes;
  }

  /// Once next() has found no whole message, this says whether one has begun.
  bool holdsPart() const { return start_ < buffer_.size(); }

  std::optional<Value> next() {
    if (line_ == start_) {
      start_ = std::min(buffer_.find_first_not_of(" \t\r\n", start_), buffer_.size());
      line_ = start_;
      searched_ = std::max(searched_, start_);
    }
    const std::string_view all = buffer_;
    if (start_ < all.size() && all[start_] != '{' && all[start_] != '[') {
      refuse(all.substr(start_, all.find('\n', start_) - start_), "");
    }
    for (std::size_t end = all.find('\n', searched_); end != std::string_view::npos;
         end = all.find('\n', searched_)) {
      const std::string_view line = all.substr(line_, end - line_);
      const std::string_view json = all.substr(start_, line_ - start_);
      line_ = end + 1;
      searched_ = line_;
      if (line != "end" && line != "end\r") continue;
      start_ = line_;
      checkSize(json.size());
      try {
        return parseJson(json);
      } catch (const Error& error) {
        refuse(json, text::cat(" (", error.what(), ")"));
      }
    }
    searched_ = all.size();
    checkSize(all.size() - start_);
    return std::nullopt;
  }

 private:
  static void checkSize(std::size_t size) {
    if (size > limits::kShellMessageBytes) {
      throw Error(text::cat("sent a message past the limit of ", limits::kShellMessageBytes >> 20, " MiB"));
    }
  }
  [[noreturn]] static void refuse(std::string_view printed, const std::string& cause) {
    throw Error(
        text::cat("printed something that is not the protocol: ", text::quote(printed.substr(0, 200)), cause));
  }

  std::string buffer_;
  std::size_t start_ = 0;     // The next message starts here.
  std::size_t line_ = 0;      // Its last line so far starts here.
  std::size_t searched_ = 0;  // The search for a newline goes on from here.
};

}  // namespace teacup
