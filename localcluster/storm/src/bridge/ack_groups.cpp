#include "bridge/ack_groups.hpp"

namespace teacup::storm {
namespace {
constexpr std::size_t kMostGroupBytes = 16 << 10, kMostOpenGroups = 32;
}  // namespace

bool AckGroups::isFull() const { return bytes_ >= kMostGroupBytes || open_ == kMostOpenGroups; }

AckGroups::Outgoing& AckGroups::groupFor(int receiver, std::span<const std::int32_t> anchors) {
  const std::span<Outgoing> open = std::span(outgoing_).first(open_);
  if (const auto found = std::ranges::find(open, receiver, &Outgoing::receiver); found != open.end()) return *found;
  if (open.empty()) anchors_.assign(anchors.begin(), anchors.end());
  if (open.size() == outgoing_.size()) outgoing_.emplace_back();
  Outgoing& group = outgoing_[open_];
  ++open_;
  group.receiver = receiver;
  ++lastId_;
  group.id = lastId_;
  group.size = 0;
  return group;
}

std::size_t AckGroups::close() {
  if (open_ == 0) return 0;
  const std::scoped_lock lock(mutex_);
  return closeLocked();
}

std::size_t AckGroups::closeLocked() {
  std::size_t unsent = 0;
  for (Outgoing& group : std::span(outgoing_).first(open_)) {
    if (group.size == 0) continue;  // Its one tuple was refused.
    std::memcpy(&group.frames[group.endOfMark - sizeof group.size], &group.size, sizeof group.size);
    unsent = link_.putFrames(group.frames);
    group.frames.clear();
    if (group.frames.capacity() > 4 * kMostGroupBytes) group.frames.shrink_to_fit();
  }
  bytes_ = 0;
  open_ = 0;
  return unsent;
}

std::optional<std::int32_t> AckGroups::arrive(int sender, std::int32_t slot,
                                              std::optional<PayloadHeader::AckGroup> mark) {
  Arriving& group = arriving_.at(static_cast<std::size_t>(sender));
  const bool follows = mark && mark->size == 0;
  if (follows && group.missing != 0 && group.id == mark->id) {
    --group.missing;
    return group.slot;
  }
  const std::optional<std::int32_t> untracked = follows ? std::nullopt : std::optional(slot);
  if (group.missing == 0 && slot < 0) return untracked;

  const std::scoped_lock lock(mutex_);
  if (group.missing != 0) {
    // The rest of the sender's previous group was lost, so its trees must time out.
    settleLocked(group.slot, Fate::Forgotten, group.missing);
    group.missing = 0;
  }
  if (slot < 0) return untracked;
  const std::uint32_t size = mark ? mark->size : 1;
  slots_.resize(std::max(slots_.size(), static_cast<std::size_t>(slot) + 1));
  slots_[static_cast<std::size_t>(slot)] = {size};
  group = {mark ? mark->id : 0, size - 1, slot};
  return slot;
}

std::size_t AckGroups::settle(std::int32_t slot, Fate fate) {
  const std::scoped_lock lock(mutex_);
  return settleLocked(slot, fate, 1);
}

std::size_t AckGroups::settleLocked(std::int32_t slot, Fate fate, std::uint32_t count) {
  const auto tell = [&](Frame kind) { return link_.put(kind, [slot](WireWriter& out) { out.fixed(slot); }); };
  Slot& shared = slots_[static_cast<std::size_t>(slot)];
  std::size_t unsent = 0;
  if (fate != Fate::Acked && shared.fate != Fate::Failed) {
    shared.fate = fate;
    if (fate == Fate::Failed) unsent = tell(Frame::Fail);
  }
  shared.unsettled -= count;
  if (shared.unsettled != 0) return unsent;
  closeLocked();  // The tuples of the open groups may be anchored to this slot.
  return tell(shared.fate == Fate::Acked ? Frame::Ack : Frame::Forget);
}

}  // namespace teacup::storm
