#include "bridge/convoys.hpp"

namespace teacup::storm {
namespace {
constexpr std::size_t kMostConvoyBytes = 16 << 10, kMostOpenConvoys = 32;
}  // namespace

bool Convoys::isFull() const { return bytes_ >= kMostConvoyBytes || open_ == kMostOpenConvoys; }

Convoys::Outgoing& Convoys::convoyTo(int receiver, std::span<const std::int32_t> anchors) {
  const std::span<Outgoing> open = std::span(outgoing_).first(open_);
  if (const auto found = std::ranges::find(open, receiver, &Outgoing::receiver); found != open.end()) return *found;
  if (open.empty()) anchors_.assign(anchors.begin(), anchors.end());
  if (open.size() == outgoing_.size()) outgoing_.emplace_back();
  Outgoing& convoy = outgoing_[open_++];
  convoy.receiver = receiver;
  convoy.id = ++lastId_;
  convoy.size = 0;
  return convoy;
}

std::size_t Convoys::close() {
  if (open_ == 0) return 0;
  const std::scoped_lock lock(mutex_);
  return closeLocked();
}

std::size_t Convoys::closeLocked() {
  std::size_t unsent = 0;
  for (Outgoing& convoy : std::span(outgoing_).first(open_)) {
    if (convoy.size == 0) continue;  // Its one tuple was refused.
    std::memcpy(&convoy.frames[convoy.endOfMark - sizeof convoy.size], &convoy.size, sizeof convoy.size);
    unsent = link_.putFrames(convoy.frames);
    convoy.frames.clear();
    if (convoy.frames.capacity() > 4 * kMostConvoyBytes) convoy.frames.shrink_to_fit();
  }
  bytes_ = 0;
  open_ = 0;
  return unsent;
}

std::optional<std::int32_t> Convoys::arrive(int sender, std::int32_t slot,
                                            std::optional<PayloadHeader::Convoy> mark) {
  Arriving& convoy = arriving_.at(static_cast<std::size_t>(sender));
  const bool follows = mark && mark->size == 0;
  if (follows && convoy.missing != 0 && convoy.id == mark->id) {
    --convoy.missing;
    return convoy.slot;
  }
  if (convoy.missing == 0 && slot < 0) return follows ? std::nullopt : std::optional(slot);

  const std::scoped_lock lock(mutex_);
  if (convoy.missing != 0) settleLocked(convoy.slot, Fate::Forgotten, std::exchange(convoy.missing, 0));
  if (slot < 0) return follows ? std::nullopt : std::optional(slot);
  const std::uint32_t size = mark ? mark->size : 1;
  slots_.resize(std::max(slots_.size(), static_cast<std::size_t>(slot) + 1));
  slots_[static_cast<std::size_t>(slot)] = {size};
  convoy = {mark ? mark->id : 0, size - 1, slot};
  return slot;
}

std::size_t Convoys::settle(std::int32_t slot, Fate fate) {
  const std::scoped_lock lock(mutex_);
  return settleLocked(slot, fate, 1);
}

std::size_t Convoys::settleLocked(std::int32_t slot, Fate fate, std::uint32_t count) {
  const auto tell = [&](Frame kind) { return link_.put(kind, [slot](WireWriter& out) { out.fixed(slot); }); };
  Slot& shared = slots_[static_cast<std::size_t>(slot)];
  std::size_t unsent = 0;
  if (fate != Fate::Acked && shared.fate != Fate::Failed) {
    shared.fate = fate;
    if (fate == Fate::Failed) unsent = tell(Frame::Fail);
  }
  if ((shared.unsettled -= count) != 0) return unsent;
  closeLocked();  // They may be anchored to it.
  return tell(shared.fate == Fate::Acked ? Frame::Ack : Frame::Forget);
}

}  // namespace teacup::storm
