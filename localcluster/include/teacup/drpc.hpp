#pragma once

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/drpc/linear_builder.hpp>

namespace teacup::drpc {

/// Stands for a call that is under way. Dropping it gives the call up.
class Call {
 public:
  /// Only LocalDRPC makes calls.
  Call(const std::shared_ptr<detail::Server>& server, std::int64_t id, LocalCluster* simulation);

  /// Returns true if get() would end at once.
  bool isDone() const;
  /// Waits for the result. Throws DRPCExecutionException, and in a simulation what the cluster's waits throw.
  std::string get() const;

 private:
  std::shared_ptr<detail::Server> server_;
  std::int64_t id_;
  LocalCluster* simulation_;
};

/// Serves DRPC inside this process. Any thread or task may call it.
class LocalDRPC : public ILocalDRPC {
 public:
  /// A call that names no timeout has Storm's.
  static constexpr std::chrono::seconds kTimeout{600};

  /// Serves clusters on real threads.
  LocalDRPC();
  /// Serves any cluster, which must outlive it. A call runs a simulated cluster while it waits, and follows its
  /// clock.
  explicit LocalDRPC(LocalCluster& cluster);
  LocalDRPC(const LocalDRPC&) = delete;
  LocalDRPC& operator=(const LocalDRPC&) = delete;
  ~LocalDRPC() { shutdown(); }

  /// Calls a function, and returns its result: see Call::get().
  std::string execute(std::string function, std::string args, Duration timeout = kTimeout) {
    return submit(std::move(function), std::move(args), timeout).get();
  }
  /// Calls a function without waiting, so that calls can overlap.
  [[nodiscard]] Call submit(std::string function, std::string args, Duration timeout = kTimeout);
  /// Fails the open calls and all later ones, and lets the spouts finish.
  void shutdown();

 private:
  LocalCluster* simulation_ = nullptr;
};

}  // namespace teacup::drpc
