#include "tracing/log.hpp"

#include <teacup/config/keys.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace teacup {

Log::Log(std::string name, const Config& conf) : name_(std::move(name)) {
  constexpr std::array<std::string_view, 5> kLevels = {"debug", "info", "warn", "error", "off"};
  const Value level = keys::setting(conf, keys::kLogLevel);
  for (std::size_t i = 0; i < kLevels.size(); ++i) {
    if (level == Value(kLevels[i])) level_ = static_cast<LogLevel>(i);
  }
}

void Log::force(LogLevel level, std::string_view message) const {
  std::call_once(created_, [this] {
    logger_ = std::make_shared<spdlog::logger>(name_, std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger_->set_level(spdlog::level::trace);
    logger_->set_pattern("%H:%M:%S.%e teacup %l [%n] %v");
  });
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err, spdlog::level::off};
  logger_->log(kLevels[static_cast<std::size_t>(level)], spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace teacup
