#pragma once

#include <teacup/values/value.hpp>

#include <httplib.h>

#include <future>

namespace teacup::ui {

/// Runs jobs one after another on one thread. A simulation is stepped there, because a call that waits inside
/// Boost.Fiber can go on only on the thread where it began to wait.
class OneThread {
 public:
  OneThread() = default;
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { pool_.shutdown(); }

  /// Waits for the job, and returns or throws what it does.
  Value run(std::function<Value()> job) {
    const auto task = std::make_shared<std::packaged_task<Value()>>(std::move(job));
    std::future<Value> result = task->get_future();
    pool_.enqueue([task] { (*task)(); });
    return result.get();
  }

 private:
  httplib::ThreadPool pool_{1};
};

}  // namespace teacup::ui
