#pragma once

#include "host/component_host.hpp"

namespace teacup {

/// The base of a driver without a local cluster, which has one task and must own what a cluster would lend.
class StandaloneDriver : public HostDriver {
 public:
  static constexpr bool kDefersByEdges = false;
  static constexpr bool kCompilesVariants = false;
  static constexpr bool kWritesRuns = false;
  static void trace(std::uint64_t /*id*/) {}

 protected:
  StandaloneDriver(const TopologyLayout& layout, int task) : layout_(layout), task_(task) {}

  HostSetting setting() { return settingOf(task_); }
  /// A system task that runs beside the driver's own gets this setting.
  HostSetting settingOf(int task) { return {layout_, task, *this, report_, shared_, pause_}; }
  /// Starts the host with the layout's own code for the task.
  template <class Host>
  void start(Host& host) const {
    const ComponentLayout& component = host.component();
    const auto seed = static_cast<std::uint64_t>(host.getThisTaskId());
    host.start({component.spec->object.factory, component.conf}, {seed, seed, seed});
  }

  /// Runs `body` in a fiber, as a cluster would, so that the fibers that it launches belong to the current host.
  /// While `body` waits inside Boost.Fiber, this calls suspend(). If that throws, the instance is abandoned.
  void runInFiber(const std::function<void()>& body);

  const TopologyLayout& layout_;
  int task_;
  TaskReport report_;
  std::atomic<bool> pause_{false};  // This is a hint, which orders nothing.

 private:
  SharedObjects shared_;
  std::unique_ptr<FiberStack> spareStack_;
};

}  // namespace teacup
