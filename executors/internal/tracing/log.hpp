#pragma once

#include <teacup/components/context.hpp>

namespace spdlog {
class logger;
}

namespace teacup {

/// Standard error, through a logger that is in no registry, so the application's own are left alone.
class Log {
 public:
  /// The level comes from teacup.log.level.
  Log(std::string name, const Config& conf);

  bool enabled(LogLevel level) const { return level >= level_; }
  void write(LogLevel level, std::string_view message) const {
    if (enabled(level)) force(level, message);
  }
  /// Writes the message whatever the log's level is.
  void force(LogLevel level, std::string_view message) const;

 private:
  std::string name_;
  LogLevel level_ = LogLevel::Warn;
  mutable std::once_flag created_;  // Most topologies never log.
  mutable std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace teacup
