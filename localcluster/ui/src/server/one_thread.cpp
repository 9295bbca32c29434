#include "server/one_thread.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <future>

namespace teacup::ui {

struct OneThread::Pool {
  boost::asio::thread_pool thread{1};
};

OneThread::OneThread() : pool_(std::make_unique<Pool>()) {}
OneThread::~OneThread() = default;

Value OneThread::run(std::function<Value()> job) {
  std::packaged_task<Value()> task(std::move(job));
  std::future<Value> result = task.get_future();
  boost::asio::post(pool_->thread, [task = std::move(task)]() mutable { task(); });
  return result.get();
}

}  // namespace teacup::ui
