#include "tasks/acker_task.hpp"

namespace teacup {

std::uint32_t AckerTask::perform(Work /*work*/, std::uint32_t /*calls*/) {
  Batch& batch = mailbox_.read(*fiber_);
  const std::uint64_t* end = batch.words() + batch.size;
  for (const std::uint64_t* at = batch.words(); at != end; at += AckMessage::kWords) {
    __builtin_prefetch(prefetchAddress(at));
    apply(AckMessage::read(at));
  }
  report_.executed.add(batch.records);
  mailbox_.advanceTo(end);
  return 0;
}

void AckerTask::apply(const AckMessage& message) {
  using Kind = AckMessage::Kind;
  if (message.kind == Kind::Floor) {
    raiseFloor(message.value);
    return;
  }
  Tree& tree = trees_[message.root];
  tree.edges ^= message.value;
  tree.initialized |= message.kind == Kind::Init;
  tree.failed |= message.kind == Kind::Fail;
  if (!tree.initialized || (tree.edges != 0 && !tree.failed)) return;
  acks_.toSpout({tree.failed ? Kind::Fail : Kind::Ack, message.root});
  report_.emitted.add(1);
  trees_.erase(message.root);
}

// Trees that timed out, and acks that came after a fail, leave entries behind. They go whenever the table has
// doubled.
void AckerTask::raiseFloor(std::uint64_t floor) {
  constexpr std::size_t kSlackPages = 256;
  floors_[tree::spoutOf(floor)] = floor;
  if (trees_.pages() < sweepAtPages_) return;
  trees_.erasePagesIf([this](std::uint64_t lastRoot) { return lastRoot < floors_[tree::spoutOf(lastRoot)]; });
  sweepAtPages_ = trees_.pages() * 2 + kSlackPages;
}

}  // namespace teacup
