#include "host/standalone_driver.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {
namespace {

class StandaloneOwner final : public FiberOwner {
  void onReady() override {}  // The driver looks for itself, each time that it has polled its thread.
  FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) override {
    return ComponentHost::current()->fibers().adopt(child);
  }
};

}  // namespace

void StandaloneDriver::runInFiber(const std::function<void()>& body) {
  if (!spareStack_) {
    const std::int64_t kib = keys::setting(*layout_.componentOf(task_).conf, keys::kStackSize).asLong();
    spareStack_ = std::make_unique<FiberStack>(static_cast<std::size_t>(kib) << 10);
  }
  StandaloneOwner owner;
  std::exception_ptr thrown;
  const auto fiber = std::make_shared<DrivenFiber>(owner, std::move(spareStack_), [&] {
    try {
      body();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  while (fiber->resume() != DrivenFiber::State::Ended) {
    ComponentHost& host = *ComponentHost::current();
    try {
      host.fibers().run();
      while (!fiber->isReady()) suspend(kNever, [&] { return fiber->isReady(); });
    } catch (...) {
      fiber->abandon();
      host.abandonInstance();
      throw;
    }
  }
  spareStack_ = fiber->takeStack();
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace teacup
