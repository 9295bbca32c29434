#pragma once

#include <algorithm>
#include <atomic>

#include "bridge/link.hpp"
#include "bridge/payload.hpp"

namespace teacup::storm {

/// One bolt task's part in Storm's trees. The JVM keeps each tuple of a tree in a slot until it is answered.
///
/// Storm spends more on a tuple's ack than on the tuple. So those that go to one task with the same anchors, one
/// after another, are a convoy: only the first is in the trees, and says how many they are. They all share its
/// slot, which is acked when each of them has come and has been acked.
class Convoys {
 public:
  enum class Fate { Acked, Failed, Forgotten };

  Convoys(Link& link, std::uint32_t firstId, int taskCount)
      : link_(link), lastId_(firstId), arriving_(static_cast<std::size_t>(taskCount) + 1) {}

  // From the task. Those that return a number give the bytes that the link has yet to send, or 0 if they add none.
  /// Adds a tuple to its receiver's convoy. `fill` writes the emit's frame, given its anchors and its convoy's
  /// mark, and calls its last argument right after that mark.
  template <class Fill>
  std::size_t add(int receiver, std::span<const std::int32_t> anchors, const Fill& fill) {
    const std::scoped_lock lock(mutex_);
    const std::size_t unsent = !std::ranges::equal(anchors, anchors_) || isFull() ? closeLocked() : 0;
    Outgoing& convoy = convoyTo(receiver, anchors);
    const std::size_t before = convoy.frames.size();
    Link::append(convoy.frames, Frame::Emit, [&](WireWriter& out) {
      fill(out, convoy.size == 0 ? anchors : std::span<const std::int32_t>(), PayloadHeader::Convoy{convoy.id, 0},
           [&] {
             if (convoy.size == 0) convoy.endOfMark = convoy.frames.size();
           });
    });
    ++convoy.size;
    bytes_ += convoy.frames.size() - before;
    return unsent;
  }
  /// The slot of a tuple that has come, with its own slot or -1. Empty if the first of its convoy was lost, so that
  /// its trees will time out.
  std::optional<std::int32_t> arrive(int sender, std::int32_t slot, std::optional<PayloadHeader::Convoy> mark);

  // From any thread.
  /// Puts the open convoys on the link. Any other frame of tuples must come after that.
  std::size_t close();
  /// Once for each tuple that has a slot.
  std::size_t settle(std::int32_t slot, Fate fate);

 private:
  struct Outgoing {
    int receiver = 0;
    std::uint32_t id = 0, size = 0;
    std::size_t endOfMark = 0;
    std::string frames;
  };
  struct Arriving {
    std::uint32_t id = 0, missing = 0;
    std::int32_t slot = 0;
  };
  struct Slot {
    std::uint32_t unsettled = 0;
    Fate fate = Fate::Acked;
  };

  bool isFull() const;
  Outgoing& convoyTo(int receiver, std::span<const std::int32_t> anchors);
  std::size_t closeLocked();
  std::size_t settleLocked(std::int32_t slot, Fate fate, std::uint32_t count);

  Link& link_;
  std::mutex mutex_;
  std::uint32_t lastId_;
  std::vector<std::int32_t> anchors_;
  /// The first `open_` are in use, and the others keep their memory. Only the task raises that number.
  std::vector<Outgoing> outgoing_;
  std::atomic<std::size_t> open_{0};
  std::size_t bytes_ = 0;
  std::vector<Arriving> arriving_;  // By sender. The task's own.
  std::vector<Slot> slots_;
};

}  // namespace teacup::storm
