#include "tasks/bolt_task.hpp"

#include "values/rows_of_run.hpp"

namespace teacup {
namespace {

/// Leaves one edge for each tree, which stands for all that the tree had.
void mergeByRoot(std::vector<detail::TreeEdge>& edges) {
  if (edges.empty()) return;
  std::ranges::sort(edges, {}, &detail::TreeEdge::root);
  std::size_t last = 0;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i].root == edges[last].root) {
      edges[last].id ^= edges[i].id;
    } else {
      ++last;
      edges[last] = edges[i];
    }
  }
  edges.resize(last + 1);
}

}  // namespace

BoltTask::BoltTask(Environment& environment, int id, const std::shared_ptr<const TopologyLayout>& layout)
    : ComponentTask(environment, id), input_(mailbox_, layout), host_(hostSetting(), *this) {}

BoltTask::~BoltTask() = default;

void BoltTask::open(const TaskCode& code, bool /*active*/) {
  host_.start(code, beginStart(code));
  host_.scheduleTicks();
}

unsigned BoltTask::possibleWork(unsigned barred) {
  unsigned possible = commonWork(barred);
  if ((barred & Input) == 0 && hasInput()) possible |= Input;
  return possible;
}

std::uint32_t BoltTask::perform(Work work, std::uint32_t calls) {
  if (work != Input) {
    performCommon(work);
    return 0;
  }
  calls = callsBeforeCrash(calls);
  std::uint32_t made = 0;
  while (made < calls) {
    const std::span<const Tuple> inputs = input_.peek(*fiber_, calls - made, host_.readsColumns());
    std::size_t taken = 0;
    try {
      host_.execute(inputs, taken);
    } catch (...) {
      input_.pop(taken);
      throw;
    }
    if (environment_.status.sampling.load(std::memory_order_relaxed)) sample(inputs.first(taken));
    input_.pop(taken);
    made += static_cast<std::uint32_t>(taken);
    if (!mailbox_.isReading() || mustPause()) break;
  }
  if (OperatorServices& services = host_.runtime(); services.awaitsDrain()) {
    // What is queued at a moment is no part of an order. As a timer, the call is tried before each later input.
    if (pacing_.singleMoves) {
      runtimeTimer(host_, {}, services.takeDrainCallback());
    } else if (!hasInput()) {
      services.takeDrainCallback()();
    }
  }
  return made;
}

// Samples thin out as the count grows, so that even a short burst leaves enough of them. The first tuple of a batch
// is no fair sample, so each is taken from anywhere in its part of the run.
void BoltTask::sample(std::span<const Tuple> inputs) {
  if (inputs.front().isSystem()) return;
  // Either there is one input, which may stand for a run, or each is one tuple.
  const std::size_t rows = inputs.front().data().rows;
  const std::size_t tuples = inputs.size() * rows;
  unsampled_ += tuples;
  const std::uint64_t stride = 1 + (report_.executed.get() - 1) / TaskReport::kSamples;
  if (unsampled_ < stride && now_ < nextSample_) return;
  nextSample_ = now_ + pacing_.batchAge;
  const std::size_t count = std::clamp<std::size_t>(unsampled_ / stride, 1, tuples);
  const double weight = static_cast<double>(unsampled_) / static_cast<double>(count);
  unsampled_ = 0;
  for (std::size_t part = 0; part < count; ++part) {
    const std::size_t from = part * tuples / count;
    const std::size_t to = (part + 1) * tuples / count;
    const std::size_t place = from + samplePlaces_.below(to - from);
    const Tuple& input = inputs[place / rows];
    constexpr std::size_t kLargest = 4096;
    Values kept;
    for (const Value& value : valuesOfRow(input, place % rows)) {
      kept.push_back(ValueAccess::heldBytes(value) > kLargest ? Value(value.toString(200)) : value);
    }
    report_.samples.add({input.data().origin, std::move(kept), weight});
  }
}

void BoltTask::dropInput() {
  input_.discard([this](std::uint64_t traceId) {
    if (traceId != 0) environment_.journal->lost(id(), traceId);
  });
}

record::Trees BoltTask::linkToSeveralTrees(Anchors anchors) {
  trees_.clear();
  for (const Tuple& anchor : anchors) {
    if (!host_.mayAnchorTo(anchor)) continue;
    const std::uint64_t edge = drawEdgeFrom(anchor.data());
    for (const detail::TreeEdge& tree : anchor.data().trees()) trees_.push_back({tree.root, edge});
  }
  if (anchors.size() > 1) mergeByRoot(trees_);
  return trees_;
}

void BoltTask::answerTrees(const detail::TupleData& input, bool ack) {
  for (const detail::TreeEdge& tree : input.trees()) {
    if (ack) {
      acks_.ack(tree.root, tree.id ^ input.children);
    } else {
      acks_.toAcker({AckMessage::Kind::Fail, tree.root});
    }
  }
  sendIfDedicated();
}

void BoltTask::resetTimeout(const Tuple& input) {
  // Nothing holds these messages back, so a tree gets one for each millisecond at most.
  if (const TimePoint now = scheduler().now(); now - resetsSince_ >= std::chrono::milliseconds(1)) {
    resetsSince_ = now;
    recentResets_.clear();
  }
  for (const detail::TreeEdge& tree : input.data().trees()) {
    if (recentResets_.insert(tree.root).second) acks_.toSpout({AckMessage::Kind::ResetTimeout, tree.root});
  }
  sendAll(Waker::Busy);  // The caller is slow by its own account.
}

void BoltTask::keepAlive(const Tuple& kept) {
  for (const detail::TreeEdge& tree : kept.data().trees()) {
    acks_.toSpout({AckMessage::Kind::KeptByWindow, tree.root});
  }
}

// Neighbours of one tree share an entry, unless messages are to go one at a time.
void BoltTask::defer(const Tuple& input, DeferredAcks& held) const {
  // Partial aggregates are each in many trees, and name the same ones again and again.
  constexpr std::size_t kManyEdges = 16384;
  const std::size_t trees = input.data().treeCount;
  if (trees > 1 && held.edges.size() >= kManyEdges && held.edges.size() + trees > held.edges.capacity()) {
    mergeByRoot(held.edges);
    held.edges.reserve(2 * held.edges.size());
  }
  for (const detail::TreeEdge& tree : input.data().trees()) {
    if (held.edges.empty() || held.edges.back().root != tree.root || pacing_.batchTuples == 1) {
      held.edges.push_back({tree.root, 0});
    }
    held.edges.back().id ^= tree.id ^ input.data().children;
  }
}

void BoltTask::release(DeferredAcks& held, bool succeeded) {
  for (const detail::TreeEdge& tree : held.edges) {
    if (succeeded) {
      acks_.ack(tree.root, tree.id);
    } else {
      acks_.toAcker({AckMessage::Kind::Fail, tree.root});
    }
  }
  held.edges.clear();
  sendIfDedicated();
}

}  // namespace teacup
