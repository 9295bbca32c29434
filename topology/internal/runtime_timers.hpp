#pragma once

#include <teacup/components/context.hpp>

// Timers that Teacup sets for itself. Traces and reports leave them out.
namespace teacup {

struct RuntimeTimer {
  std::function<void()> callback;
  void operator()() const { callback(); }
};

inline bool isRuntimeTimer(const std::function<void()>& callback) {
  return callback.target<RuntimeTimer>() != nullptr;
}

inline void runtimeTimer(TopologyContext& context, Duration delay, std::function<void()> callback) {
  context.schedule(delay, RuntimeTimer{std::move(callback)});
}
inline void runtimeTimerEvery(TopologyContext& context, Duration interval, std::function<void()> callback) {
  context.scheduleEvery(interval, RuntimeTimer{std::move(callback)});
}

}  // namespace teacup
