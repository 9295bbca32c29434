#pragma once

#include <teacup/components/context.hpp>

#include <typeindex>

namespace teacup::detail {

class CheckpointService;
class EventTimeService;
class FiberService;
class InspectionService;
class MessageService;
class WindowService;

/// What a host offers Teacup's own operators, beyond a user's context. Each service has a header of its own, so an
/// operator includes only what it needs. Call them from the task's own calls. All that is set through them is
/// forgotten with the component.
class OperatorRuntime {
 public:
  virtual ~OperatorRuntime() = default;

  virtual MessageService& messages() = 0;
  virtual CheckpointService& checkpoints() = 0;
  virtual EventTimeService& eventTime() = 0;
  virtual WindowService& windows() = 0;
  virtual FiberService& fibers() = 0;
  virtual InspectionService& inspection() = 0;

  /// Whether the clock is a simulator's or a harness's, so that nothing outside the process keeps pace with it.
  virtual bool isSimulated() const = 0;
  /// Whether other tasks may be in other processes, which start and die on their own.
  virtual bool isDistributed() const = 0;
  /// Reads a clock that stands still while the process is stopped, as by SIGSTOP. A deadline whose passing is a
  /// failure belongs on this clock. It takes a lock, and its times cannot be compared with those of now().
  virtual TimePoint runningTime() const = 0;
  /// As teacup::sleep.
  virtual void sleep(Duration length) = 0;
  /// Warns of a kind of mistake, in the log and to the test kit. The task is the subject that `message` lacks.
  virtual void warn(std::string_view kind, const std::string& message) = 0;
  /// How often the task has started in this deployment, and in this process.
  virtual std::int64_t starts() const = 0;

  /// The task's one `T`, through which its wrappers find each other. It outlives the component.
  template <class T>
  T& local() {
    std::shared_ptr<void>& object = localObject(typeid(T));
    if (!object) object = std::make_shared<T>();
    return *static_cast<T*>(object.get());
  }

 private:
  virtual std::shared_ptr<void>& localObject(std::type_index type) = 0;
};

}  // namespace teacup::detail
