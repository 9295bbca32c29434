#pragma once

#include <algorithm>
#include <atomic>

#include "bridge/link.hpp"
#include "bridge/payload.hpp"

namespace teacup::storm {

/// One bolt task's part in Storm's trees. The JVM keeps each tuple of a tree in a slot until it is answered.
///
/// Storm spends more on a tuple's ack than on the tuple. So those that go to one task with the same anchors, one
/// after another, are an ack group: only the first is in the trees, and says how many they are. They all share its
/// slot, which is acked when each of them has come and has been acked.
class AckGroups {
 public:
  enum class Fate { Acked, Failed, Forgotten };

  AckGroups(Link& link, std::uint32_t firstId, int taskCount)
      : link_(link), lastId_(firstId), arriving_(static_cast<std::size_t>(taskCount) + 1) {}

  // A function that returns a size gives the bytes that the link has yet to send, or 0 if it has added none.

  // Only the task's thread calls these.
  /// Adds a tuple to its receiver's group. `fill` writes the emit's frame, given its anchors and its group's
  /// mark, and calls its last argument right after that mark.
  template <class Fill>
  std::size_t add(int receiver, std::span<const std::int32_t> anchors, const Fill& fill) {
    const std::scoped_lock lock(mutex_);
    std::size_t unsent = 0;
    if (!std::ranges::equal(anchors, anchors_) || isFull()) unsent = closeLocked();
    Outgoing& group = groupFor(receiver, anchors);
    const std::size_t before = group.frames.size();
    Link::append(group.frames, Frame::Emit, [&](WireWriter& out) {
      const bool isFirst = group.size == 0;
      const auto afterMark = [&] {
        if (isFirst) group.endOfMark = group.frames.size();
      };
      fill(out, isFirst ? anchors : std::span<const std::int32_t>(), PayloadHeader::AckGroup{group.id, 0},
           afterMark);
    });
    ++group.size;
    bytes_ += group.frames.size() - before;
    return unsent;
  }
  /// Returns the slot to settle for a tuple that has come. `slot` is the tuple's own, or -1 if it has none. The
  /// result is empty if the first tuple of its group was lost, so that its trees will time out.
  std::optional<std::int32_t> arrive(int sender, std::int32_t slot, std::optional<PayloadHeader::AckGroup> mark);

  // Any thread may call these.
  /// Puts the open groups on the link. Any other frame of tuples must come after that.
  std::size_t close();
  /// Must be called once for each tuple that has a slot.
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
  Outgoing& groupFor(int receiver, std::span<const std::int32_t> anchors);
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
  /// This is indexed by the sender's task id. Only the task's thread uses it.
  std::vector<Arriving> arriving_;
  std::vector<Slot> slots_;
};

}  // namespace teacup::storm
