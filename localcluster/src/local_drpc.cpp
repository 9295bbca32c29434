#include <teacup/drpc.hpp>
#include <teacup/runtime/clock.hpp>

#include "drpc/server.hpp"
#include "host/component_host.hpp"

namespace teacup::drpc {
namespace {

std::shared_ptr<detail::Server> serverOn(LocalCluster* simulation) {
  if (simulation != nullptr) return std::make_shared<detail::Server>([simulation] { return simulation->now(); });
  return std::make_shared<detail::Server>(
      [] { return TimePoint(std::chrono::steady_clock::now().time_since_epoch()); });
}

LocalCluster* ifSimulated(LocalCluster& cluster) { return cluster.isSimulated() ? &cluster : nullptr; }

}  // namespace

// The copies of a Call share the pointer, so the server forgets the call with the last of them.
Call::Call(const std::shared_ptr<detail::Server>& server, std::int64_t id, LocalCluster* simulation)
    : server_(server.get(), [server, id](detail::Server*) { server->forget(id); }),
      id_(id),
      simulation_(simulation) {}

bool Call::isDone() const { return server_->timeLeft(id_) == Duration(); }

std::string Call::get() const {
  for (Duration left = server_->timeLeft(id_); left != Duration(); left = server_->timeLeft(id_)) {
    if (ComponentHost::current() != nullptr) {
      teacup::sleep(std::chrono::milliseconds(1));  // The answer may need this task's thread.
    } else if (simulation_ == nullptr) {
      server_->await(id_, left);
    } else if (!simulation_->runUntil([this] { return isDone(); })) {
      simulation_->waitForIdle();  // It throws if a topology has failed.
      simulation_->skipIdleTime(server_->timeLeft(id_));
    }
  }
  return server_->resultOf(id_);
}

LocalDRPC::LocalDRPC() : ILocalDRPC(serverOn(nullptr)) {}
LocalDRPC::LocalDRPC(LocalCluster& cluster)
    : ILocalDRPC(serverOn(ifSimulated(cluster))), simulation_(ifSimulated(cluster)) {}

Call LocalDRPC::submit(std::string function, std::string args, Duration timeout) {
  if (timeout <= Duration()) throw Error("a call's timeout must be positive");
  return {server(), server()->submit(std::move(function), std::move(args), timeout), simulation_};
}

void LocalDRPC::shutdown() { server()->shutDown(); }

}  // namespace teacup::drpc
