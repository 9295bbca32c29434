#pragma once

#include "acking/tree_table.hpp"
#include "transport/outbox.hpp"
#include "transport/tuple_record.hpp"

namespace teacup {

/// What spouts, bolts and ackers tell each other about a tree: three words in a batch.
struct AckMessage {
  enum class Kind : std::uint64_t {
    /// Tells an acker that the tree exists, and `value` is the XOR of its first edges.
    Init,
    /// Has an acker XOR `value` into the tree, or tells a spout that the tree is complete.
    Ack,
    Fail,
    /// Has a spout start the tree's timeout again.
    ResetTimeout,
    /// Does the same for a tuple that a window keeps.
    KeptByWindow,
    /// Tells an acker that this spout's trees below `value` are over, so what is left of them can go.
    Floor,
  };
  static constexpr std::size_t kWords = 3;

  Kind kind;
  std::uint64_t root;
  std::uint64_t value = 0;

  static AckMessage read(const std::uint64_t* from) { return {static_cast<Kind>(from[0]), from[1], from[2]}; }
};

/// One task's messages about trees.
class AckChannel {
 public:
  AckChannel(Outbox& outbox, const TopologyLayout& layout) : outbox_(outbox) {
    if (const ComponentLayout* ackers = layout.find(kAckerComponent)) ackers_ = ackers->tasks;
  }

  bool hasAckers() const { return !ackers_.empty(); }

  void toSpout(const AckMessage& message) { send(tree::spoutOf(message.root), message); }
  void toAcker(const AckMessage& message) {
    // A page of trees stays with one acker, which keeps its table dense.
    const std::uint64_t page =
        message.root / tree::kPageSize + static_cast<std::uint64_t>(tree::spoutOf(message.root));
    send(ackers_[ackers_.size() == 1 ? 0 : page % ackers_.size()], message);
  }

  /// Acks in a row for one tree leave as one message, or as none if there is a carrier for them.
  [[gnu::always_inline]] void ack(std::uint64_t root, std::uint64_t value) {
    if (root == held_.root) {
      held_.id ^= value;
    } else if (root == carrier_.root && carrier_.departures == outbox_.departures()) {
      *carrier_.edge ^= value;
    } else {
      holdInstead(root, value);
    }
  }
  /// Call it for each record of tuples that has been given its place in the edge's open batch. A tree cannot
  /// complete before those tuples are acked, so an ack that is XORed into their edge id reaches the acker soon
  /// enough, and costs no message.
  [[gnu::always_inline]] void noteRecord(Edge& edge, std::uint64_t* place, record::Trees trees) {
    if (trees.empty()) return;
    edge.open->tracked = true;
    if (edge.room != 0) carrier_ = {trees.front().root, record::firstEdgeOf(place), outbox_.departures()};
  }
  bool holdsAck() const { return held_.root != 0; }
  void flush() {
    if (holdsAck()) toAcker({AckMessage::Kind::Ack, held_.root, held_.id});
    discard();
  }
  void discard() { held_ = {}; }

 private:
  [[gnu::noinline]] void holdInstead(std::uint64_t root, std::uint64_t value) {
    flush();
    held_ = {root, value};
  }
  void send(int task, const AckMessage& message) {
    std::uint64_t* words = outbox_.append(outbox_.edgeTo(task), AckMessage::kWords);
    words[0] = static_cast<std::uint64_t>(message.kind);
    words[1] = message.root;
    words[2] = message.value;
  }

  detail::TreeEdge held_{};
  struct {
    std::uint64_t root = 0;
    std::uint64_t* edge = nullptr;
    std::uint64_t departures = 0;
  } carrier_;
  Outbox& outbox_;
  std::span<const int> ackers_;
};

}  // namespace teacup
