#pragma once

#include <teacup/values/value.hpp>

#include <functional>
#include <memory>

namespace teacup::ui {

/// Runs jobs one after another on one thread. A simulation is stepped there, because a call that waits inside
/// Boost.Fiber can go on only on the thread where it began to wait.
class OneThread {
 public:
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread();

  /// Waits for the job, and returns or throws what it does.
  Value run(std::function<Value()> job);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace teacup::ui
