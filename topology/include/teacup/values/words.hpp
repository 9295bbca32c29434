#pragma once

#include <teacup/values/value.hpp>

namespace teacup::text {

/// Returns whether a byte separates words. Those are the space, the tab, and ASCII's ends of lines and pages.
inline bool separatesWords(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Splits a text into its words, a few hundred at a time, with the processor's vector instructions.
class WordSplitter {
 public:
  /// The text must outlive the splitter.
  explicit WordSplitter(std::string_view text) : rest_(text) {}
  WordSplitter(const WordSplitter&) = delete;
  WordSplitter& operator=(const WordSplitter&) = delete;
  ~WordSplitter() { dropWords(); }

  /// Returns the next words as strings, or none at the end of the text. They are valid until the next call.
  std::span<const Value> next();

 private:
  static constexpr std::size_t kPieceBytes = 2048;

  void splitPiece();
  void addWord(std::string_view word);
  void dropWords();

  std::string_view rest_;
  std::size_t count_ = 0;
  bool hasLongWords_ = false;
  union {
    Value words_[kPieceBytes / 2];
  };
};

/// Calls `take` with one span of the text's words after another.
template <class Take>
void splitWords(std::string_view text, const Take& take) {
  WordSplitter splitter(text);
  for (std::span<const Value> words = splitter.next(); !words.empty(); words = splitter.next()) take(words);
}

/// Calls `take` with each of the text's words, as a Value.
template <class Take>
void forEachWord(std::string_view text, const Take& take) {
  splitWords(text, [&take](std::span<const Value> words) {
    for (const Value& word : words) take(word);
  });
}

}  // namespace teacup::text
