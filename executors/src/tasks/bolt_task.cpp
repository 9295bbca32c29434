#include "executors/src/tasks/bolt_task.hpp"

#include <teacup/config/keys.hpp>

namespace teacup {

BoltTask::BoltTask(Environment& environment, int id, const std::shared_ptr<const TopologyLayout>& layout)
    : ComponentTask(environment, id),
      reader_(*layout),
      owner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)),
      treeOwner_(std::make_shared<std::shared_ptr<const TopologyLayout>>(layout)),
      input_(new detail::TupleData) {}

void BoltTask::open(const TaskCode& code, bool /*active*/) {
  auto* bolt = instantiate<IRichBolt>(code);
  bolt->prepare(context_.conf(), context_, *this);
  bolt_ = bolt;
  if (const Value seconds = context_.conf().get(keys::kTickFrequency); !seconds.isNull()) {
    tick_ = Tuple::tick(seconds.asLong());
    context_.scheduleEvery(std::chrono::seconds(seconds.asLong()), [this, &tick = *tick_] {
      tick.data().answer = detail::TupleData::Answer::None;
      executeObserved(tick);
    });
  }
}

void BoltTask::closeInstance() {
  executing_ = nullptr;
  if (bolt_ != nullptr) bolt_->cleanup();
}

void BoltTask::reset(bool died) {
  bolt_ = nullptr;
  executing_ = nullptr;
  recycleInput();
  ComponentTask::reset(died);
}

unsigned BoltTask::possibleWork() {
  const bool isBackedUp = backedUp();
  return commonWork(isBackedUp) | (!isBackedUp && hasInput() ? Input : 0U);
}

void BoltTask::perform(Work work, std::uint32_t calls) {
  if (work != Input) return performCommon(work);
  if (environment_.faults.empty() || !crashes()) executeSome(calls);
}

void BoltTask::executeSome(std::uint32_t calls) {
  Batch& batch = mailbox_.read(*strand_);
  struct Cursor {  // Hands its place back to the mailbox even if the bolt throws.
    Mailbox& mailbox;
    const std::uint64_t* at = mailbox.cursor();
    ~Cursor() { mailbox.advanceTo(at); }
  } cursor{mailbox_};
  const std::uint64_t* end = batch.words() + batch.size;
  const int sourceTask = batch.edge->sourceTask;
  // The first tuple of a batch is no fair sample, so one is taken from anywhere in the run.
  std::uint32_t sampleAt = 0;
  if (now_ >= nextSample_ && environment_.sampling.load(std::memory_order_relaxed)) {
    sampleAt = calls - static_cast<std::uint32_t>(samplePlaces_.below(std::min(calls, batch.records)));
  }
  do {
    detail::TupleData& data = input_.data();
    __builtin_prefetch(ahead(cursor.at, end));
    cursor.at = reader_.read(cursor.at, data);
    data.sourceTask = sourceTask;
    report_.executed.add(data.origin->system ? 0 : 1);
    if (calls == sampleAt) [[unlikely]]
      sample();
    if (observer_.active()) [[unlikely]] {
      executeObserved(input_);
    } else {
      executing_ = &input_;
      bolt_->execute(input_);
    }
    recycleInput();
  } while (cursor.at != end && --calls != 0 && !mustPause());
  executing_ = nullptr;
}

void BoltTask::executeObserved(const Tuple& input) {
  executing_ = &input;
  observer_.executing(input);
  bolt_->execute(input);
  observer_.executed(input);
  executing_ = nullptr;
}

[[gnu::always_inline]] inline void BoltTask::recycleInput() {
  if (input_.data().references.load(std::memory_order_acquire) == 1) [[likely]]
    return input_.data().values.clear();
  replaceInput();
}

void BoltTask::replaceInput() {
  input_.data().owner = input_.isTracked() && !input_.isAnswered() ? treeOwner_ : owner_;
  input_ = Tuple(new detail::TupleData);
}

void BoltTask::sample() {
  nextSample_ = now_ + pacing_.batchAge;
  if (!input_.isSystem()) report_.samples.add({input_.data().origin, input_.getValues()});
}

void BoltTask::releaseRecords(const std::uint64_t* from, const std::uint64_t* to) {
  reader_.discard(from, to, [this](std::uint64_t traceId) {
    if (traceId != 0) environment_.journal->lost(id(), traceId);
  });
}

TaskIds BoltTask::send(const Destination& to, Anchors anchors, ValuesView values) {
  const int* chosen = anchors.size() <= 1 ? quickReceiver(to, values) : nullptr;
  if (chosen == nullptr) [[unlikely]]
    return sendSlowly(to, anchors, values, chosen);
  detail::TupleData* anchor = anchors.empty() ? nullptr : &anchors[0].data();
  if (anchor == nullptr || anchor->treeCount == 0) {
    if (writeQuickly(*chosen, {}, values)) [[likely]]
      return {{chosen, 1}};
  } else if (anchor->treeCount == 1 && anchor->answer == detail::TupleData::Answer::None) {
    const detail::TreeEdge edge{anchor->firstTree.root, edgeIds_.next()};
    if (writeQuickly(*chosen, {&edge, 1}, values)) [[likely]] {
      anchor->children ^= edge.id;
      return {{chosen, 1}};
    }
  }
  return sendSlowly(to, anchors, values, chosen);
}

// `chosen` is the receiver, if the quick route has already been taken.
TaskIds BoltTask::sendSlowly(const Destination& to, Anchors anchors, ValuesView values, const int* chosen) {
  if (!enter()) return sendFromOutside(to, anchors, values);
  const Route route = chosen != nullptr ? Route{router_->quickStream(), {chosen, 1}} : router_->route(to, values);
  checkCrossing(route, values);
  sendCarefully(route, anchors, values);
  afterEmit(route.stream);
  return route.tasks;
}

TaskIds BoltTask::sendFromOutside(const Destination& to, Anchors anchors, ValuesView values) {
  return door_.emit(to, values, [&](const Route& route) -> SideDoor::Call {
    return [this, stream = &route.stream, tasks = std::vector(route.tasks.begin(), route.tasks.end()),
            kept = std::vector(anchors.begin(), anchors.end()), copy = Values(values)] {
      checkCrossing({*stream, tasks}, copy);
      sendCarefully({*stream, tasks}, kept, copy);
      report_.emitted.add(1);
    };
  });
}

void BoltTask::sendCarefully(const Route& route, Anchors anchors, ValuesView values) {
  const std::uint64_t traceId = observer_.active() ? observer_.emitted(route, values, anchors, {}, 0) : 0;
  deliver(route, traceId, values, [&] { return linkTo(anchors); });
  sendIfDedicated();
}

// Draws an edge from each anchor to one new tuple. Returns the new tuple's trees, each once.
record::Trees BoltTask::linkTo(Anchors anchors) {
  trees_.clear();
  for (const Tuple& anchor : anchors) {
    if (!anchor.isTracked() || anchor.isAnswered()) continue;
    const std::uint64_t edge = edgeIds_.next();
    anchor.data().children ^= edge;
    for (const detail::TreeEdge& tree : anchor.data().trees()) trees_.push_back({tree.root, edge});
  }
  if (anchors.size() < 2 || trees_.empty()) return trees_;
  std::ranges::sort(trees_, {}, &detail::TreeEdge::root);
  std::size_t last = 0;
  for (std::size_t i = 1; i < trees_.size(); ++i) {
    if (trees_[i].root == trees_[last].root) {
      trees_[last].id ^= trees_[i].id;
    } else {
      trees_[++last] = trees_[i];
    }
  }
  return {trees_.data(), last + 1};
}

void BoltTask::ack(const Tuple& input) {
  detail::TupleData& data = input.data();
  if (current() != this || door_.hasCalls() || needsCare() || data.treeCount > 1 || input.isAnswered()) [[unlikely]]
    return answerFromAnywhere(input, true);
  data.answer = detail::TupleData::Answer::Acked;
  report_.acked.add(data.origin->system ? 0 : 1);
  if (data.treeCount == 1) acks_.ack(data.firstTree.root, data.firstTree.id ^ data.children);
}

void BoltTask::fail(const Tuple& input) { answerFromAnywhere(input, false); }

void BoltTask::answerFromAnywhere(const Tuple& input, bool ack) {
  enter() ? answer(input, ack) : door_.post([this, input, ack] { answer(input, ack); });
}

void BoltTask::answer(const Tuple& input, bool ack) {
  if (observer_.active()) observer_.answering(input, ack);
  if (input.isAnswered()) return;
  detail::TupleData& data = input.data();
  data.answer = ack ? detail::TupleData::Answer::Acked : detail::TupleData::Answer::Failed;
  (ack ? report_.acked : report_.failed).add(data.origin->system ? 0 : 1);
  for (const detail::TreeEdge& tree : data.trees()) {
    ack ? acks_.ack(tree.root, tree.id ^ data.children) : acks_.toAcker({AckMessage::Kind::Fail, tree.root});
  }
  sendIfDedicated();
}

void BoltTask::resetTimeout(const Tuple& input) {
  const auto tellSpouts = [this, input] {
    for (const detail::TreeEdge& tree : input.data().trees())
      acks_.toSpout({AckMessage::Kind::ResetTimeout, tree.root});
    Task::send(Strand::Waker::Busy);  // The caller is slow by its own account.
  };
  enter() ? tellSpouts() : door_.post(tellSpouts);
}

void BoltTask::deferAck(const Tuple& input, DeferredAcks& held) {
  if (observer_.active()) return OutputCollector::deferAck(input, held);
  if (input.isAnswered()) return;
  detail::TupleData& data = input.data();
  data.answer = detail::TupleData::Answer::Acked;
  held.tuplesInEdges += data.origin->system ? 0 : 1;
  for (const detail::TreeEdge& tree : data.trees()) {
    if (held.edges.empty() || held.edges.back().root != tree.root) held.edges.push_back({tree.root, 0});
    held.edges.back().id ^= tree.id ^ data.children;
  }
}

void BoltTask::release(DeferredAcks& held, bool succeeded) {
  for (const detail::TreeEdge& tree : held.edges) {
    acks_.toAcker({succeeded ? AckMessage::Kind::Ack : AckMessage::Kind::Fail, tree.root, tree.id});
  }
  held.edges.clear();
  (succeeded ? report_.acked : report_.failed).add(std::exchange(held.tuplesInEdges, 0));
  OutputCollector::release(held, succeeded);
}

}  // namespace teacup
