#pragma once

#include <teacup/cluster/info.hpp>

#include <mutex>
#include <optional>

namespace teacup {

struct Slot {
  std::string supervisor;
  int port;

  std::string id() const { return supervisor + ':' + std::to_string(port); }
  bool operator==(const Slot&) const = default;
};

/// Keeps a cluster's slots, and knows the topology that holds each. Any thread may call it.
class Supervisors {
 public:
  /// Without a `count`, it adds supervisors as they are needed.
  Supervisors(std::optional<int> count, int slotsEach);

  std::string add(std::optional<int> slots);
  /// Returns the topologies that held its slots.
  std::vector<std::string> remove(const std::string& id);
  bool isAlive(const std::string& id) const;
  /// Returns the topology in a worker. Throws NotAliveException if there is none.
  std::string ownerOf(const std::string& workerId) const;
  std::vector<SupervisorInfo> info() const;

  /// Brings `owner` as near to `wanted` slots as it can. Slots that it holds keep their places in the list.
  std::vector<Slot> claim(const std::string& owner, std::vector<Slot> held, std::size_t wanted);

 private:
  static constexpr int kFirstPort = 6700;
  struct Supervisor {
    std::string id;
    std::vector<std::string> owners;  // It is indexed by slot, and a free slot has "".
  };

  std::string addLocked(int slots);
  std::optional<Slot> takeFree(const std::string& owner);

  mutable std::mutex mutex_;
  std::vector<Supervisor> supervisors_;
  bool elastic_;
  int slotsEach_;
  int added_ = 0;
};

}  // namespace teacup
