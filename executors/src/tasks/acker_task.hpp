#pragma once

#include "tasks/task.hpp"

namespace teacup {

/// Keeps the XOR of each tree's open edges, and tells the spout when it is zero or an edge has failed.
class AckerTask final : public Task {
 public:
  using Task::Task;

 private:
  struct Tree {
    std::uint64_t edges = 0;
    bool initialized = false;  // Acks may overtake the spout's message.
    bool failed = false;
  };

  void open(const TaskCode& /*code*/, bool /*active*/) override {}
  void reset(bool /*died*/) override { trees_ = {}; }
  unsigned possibleWork(unsigned /*barred*/) override { return hasInput() ? Input : 0U; }
  std::uint32_t perform(Work work, std::uint32_t calls) override;
  void apply(const AckMessage& message);
  void raiseFloor(std::uint64_t floor);

  TreeTable<Tree> trees_;
  std::map<int, std::uint64_t> floors_;
  std::size_t sweepAtPages_ = 0;
};

}  // namespace teacup
