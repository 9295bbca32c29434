#pragma once

#include <cstdio>
#include <set>

#include "bridge/task_message.hpp"
#include "graph/layout.hpp"

#include "routing/placement.hpp"
#include "tracing/log.hpp"

namespace teacup::storm {

/// Tells the JVM what belongs in Storm's logs, errors and metrics. Any thread may call it.
class Reporter {
 public:
  explicit Reporter(Link& worker) : link_(worker) {}

  void log(int task, LogLevel level, std::string_view message) {
    send(Frame::Log, task, [&](WireWriter& out) { out.fixed(static_cast<std::uint8_t>(level)).raw(message); });
  }
  void error(int task, std::string_view message) {
    send(Frame::Error, task, [&](WireWriter& out) { out.raw(message); });
  }
  void metric(int task, bool isCounter, std::string_view name, double value) {
    send(Frame::Metric, task, [&](WireWriter& out) { out.fixed(isCounter).fixed(value).raw(name); });
  }
  /// Ends the process, and with it the worker. `task` is 0 for none.
  [[noreturn]] void die(int task, std::string_view message) {
    send(Frame::Fatal, task, [&](WireWriter& out) { out.raw(message); });
    static_cast<void>(std::fflush(nullptr));
    ::_exit(1);
  }

 private:
  template <class Fill>
  void send(Frame kind, int task, const Fill& fill) {
    link_.put(kind, [&](WireWriter& out) { fill(out.fixed(task)); });
    link_.sendAll();
  }

  Link& link_;
};

/// What the tasks of one worker share.
struct BridgedWorker {
  const TopologyLayout& layout;
  Reporter& reporter;
  Log debugLog;
  /// This placement tells only whether a task is in this worker.
  std::shared_ptr<const Placement> placement;

  std::map<std::string, std::set<std::string>> signalSenders;
  /// This is the timeout that Storm enforces. A spout's own may be shorter.
  Duration messageTimeout;
  /// Delivers a message to a task of this worker. Returns false if the receiver is in another worker.
  std::function<bool(int receiver, const TaskMessage& message)> postLocally;
};

}  // namespace teacup::storm
