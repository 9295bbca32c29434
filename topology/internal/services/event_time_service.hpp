#pragma once

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// Gives a task's tuples their provenance. It is called on the task's fiber, before each emit on a stream of the
/// user's, whichever thread has asked for that.
class EmitWatcher {
 public:
  virtual ~EmitWatcher() = default;
  virtual Provenance beforeEmit(const StreamOrigin& stream, ValuesView values, Anchors anchors,
                                const Value& messageId) = 0;
  /// All tuples of a run get one provenance.
  virtual Provenance beforeRun(const StreamOrigin& stream, ColumnsView columns, Anchors anchors) = 0;
  virtual void beforeFail(const Value& /*messageId*/) {}
};

/// What event time needs in order to tell a source that is idle from one that is only behind.
class EventTimeService {
 public:
  virtual void watchEmits(EmitWatcher& watcher) = 0;
  /// Whether a full queue, or for a spout anything but its own will, keeps the task from its work.
  virtual bool isHeldBack() = 0;
  virtual bool hasQueuedInput() const = 0;
  /// Whether that spout task is inside nextTuple of its own will, and nothing that it has sent here is unread.
  virtual bool isSilent(int spoutTask) = 0;
  virtual bool hasFinished() const = 0;
  virtual void setWatermark(std::int64_t time) = 0;

 protected:
  ~EventTimeService() = default;
};

}  // namespace teacup::detail
