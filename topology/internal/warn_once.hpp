#pragma once

#include <teacup/components/context.hpp>

#include <set>

// A mishap that can come with every tuple is worth one line in the log. The message is made by a function, so that
// the repeats cost next to nothing.
namespace teacup {

/// Remembers which kinds of mishap its owner has warned of.
class WarnOnce {
 public:
  /// Returns true the first time that it is given each kind.
  bool isFirst(std::string_view kind) {
    if (kinds_.contains(kind)) return false;
    kinds_.emplace(kind);
    return true;
  }

  /// `logger` has log(LogLevel, message), as a TopologyContext does.
  template <class Logger, class Describe>
  void warn(Logger& logger, std::string_view kind, const Describe& describe) {
    if (isFirst(kind)) logger.log(LogLevel::Warn, describe());
  }

 private:
  std::set<std::string, std::less<>> kinds_;
};

/// Counts a mishap in the task's metric of that name, and logs the first one.
template <class Describe>
void countAndWarnOnce(TopologyContext& context, const std::string& metric, const Describe& describe) {
  Counter& counter = context.registerCounter(metric);
  if (counter.value() == 0) context.log(LogLevel::Warn, describe());
  counter.inc();
}

}  // namespace teacup
