#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <regex.h>

#include <algorithm>
#include <memory>

namespace teacup::connectors {

/// A spout's topics, each a name or a POSIX extended regular expression.
class TopicFilter {
 public:
  /// Throws UsageError if a topic is empty, or is a pattern that does not compile.
  explicit TopicFilter(const std::vector<std::string>& topics) {
    if (topics.empty() || std::ranges::count(topics, "") != 0) throw UsageError("a Kafka spout needs a topic");
    for (const std::string& topic : topics) {
      if (topic.starts_with('^')) {
        addPattern(topic);
      } else {
        names_.push_back(topic);
      }
    }
  }

  const std::vector<std::string>& names() const { return names_; }
  bool hasPatterns() const { return !patterns_.empty(); }
  bool takes(const std::string& topic) const {
    const auto matches = [&](const auto& pattern) {
      return ::regexec(pattern.get(), topic.c_str(), 0, nullptr, 0) == 0;
    };
    return std::ranges::count(names_, topic) != 0 ||
           (!topic.starts_with("__") && std::ranges::any_of(patterns_, matches));
  }

 private:
  void addPattern(const std::string& pattern) {
    auto compiled = std::make_unique<regex_t>();
    // POSIX would take Java's \d for the letter.
    if (pattern.find("\\d") != std::string::npos ||
        ::regcomp(compiled.get(), text::cat("^(", pattern.substr(1), ")$").c_str(), REG_EXTENDED | REG_NOSUB) !=
            0) {
      throw UsageError(text::quote(pattern) + " is not a POSIX extended regular expression");
    }
    patterns_.emplace_back(compiled.release(), [](regex_t* own) {
      ::regfree(own);
      delete own;
    });
  }

  std::vector<std::string> names_;
  std::vector<std::shared_ptr<regex_t>> patterns_;
};

}  // namespace teacup::connectors
