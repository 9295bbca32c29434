#pragma once

#include "host/standalone_driver.hpp"
#include "multilang/pipe.hpp"

namespace teacup::storm {

/// Drives a host as one task of Apache Storm, which routes its tuples and keeps their trees: what spouts and bolts
/// share.
class StormDriver : public StandaloneDriver {
 public:
  /// Throws for a value that JSON cannot hold.
  static ValuesView admit(const Route& route, ValuesView values);
  static bool knowsReceivers(const Route& route, const Destination& to, ValuesView values);

 protected:
  /// With `asksStorm`, an emit whose receivers cannot be worked out here waits for Storm to name them.
  StormDriver(WorkerPipe& pipe, const TopologyLayout& layout, int task, bool asksStorm)
      : StandaloneDriver(layout, task), pipe_(pipe), asksStorm_(asksStorm) {}

  /// `message` holds the anchors or the message id.
  TaskIds emit(const Route& route, const Destination& to, ValuesView values, ValueMap message);
  /// Other threads' calls, and the timers that are due now but not those that they set in turn.
  void runDueWork(ComponentHost& host) const;
  [[noreturn]] static void refuse(std::string_view call);

  WorkerPipe& pipe_;

 private:
  TimePoint now() const final { return std::chrono::system_clock::now(); }
  void log(LogLevel level, std::string_view message) final { pipe_.log(level, message); }
  bool callerMayBlock() const final { return true; }
  void suspend(TimePoint deadline, const std::function<bool()>& /*done*/) final {
    std::this_thread::sleep_until(deadline);
  }
  bool isStopping() const final { return WorkerPipe::wasTerminated(); }
  void recordError(std::string_view message) final { pipe_.reportError(message); }
  void require(std::string_view call) const final { refuse(call); }

  bool asksStorm_;
  std::vector<int> namedByStorm_;
};

}  // namespace teacup::storm
