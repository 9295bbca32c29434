#include "drpc/coordinated_bolt.hpp"

#include <mutex>

#include "batches/batch_output.hpp"
#include "batches/marks.hpp"
#include "event_time/marks.hpp"

namespace teacup::drpc::detail {
namespace {

// Any thread may use a bolt's collector, hence the lock. It is never held across a call, which may suspend the
// task.
class CoordinatedBolt final : public BoltWrapper, private ForwardingCollector {
 public:
  using BoltWrapper::BoltWrapper;
  ~CoordinatedBolt() override { destroyInner(); }

  ComponentTraits traits() const override {
    ComponentTraits traits = inner().traits();
    traits.marks.emplace_back(marks::BatchBolt());
    traits.marks.emplace_back(marks::StartsEventTime());
    traits.passes.push_back(&kBatchWiring);
    return traits;
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    senders_ = sendersOn(context, kBatchEndStream);
    receivers_ = BatchOutput::receiversOf(context);
    inner().prepare(conf, context, *this);
  }

  void execute(const Tuple& input) override {
    if (input.isSystem() && input.getSourceStreamId() == kBatchEndStream) {
      onEnd(input);
      return;
    }
    if (!input.isSystem()) noteInput(input);
    inner().execute(input);
  }

 private:
  struct Request {
    std::map<int, BatchDigest> received;
    std::map<int, BatchDigest> sent;
    std::map<const teacup::detail::TupleData*, Tuple> unanswered;
    std::set<int> ended;
    std::vector<Tuple> ends;
    bool hasFailed = false;
  };

  void noteInput(const Tuple& input) {
    const std::scoped_lock lock(mutex_);
    Request& request = requests_[input.getLong(0)];
    request.received[input.getSourceTask()].add(input.getSourceStreamId(), input.getValues());
    request.unanswered.emplace(&input.data(), input);
  }

  void onEnd(const Tuple& end) {
    std::unique_lock lock(mutex_);
    oldestOpen_ = std::max(oldestOpen_, end.getLong(1));
    Request& request = requests_[end.getLong(0)];
    const bool isFirstFromSender = request.ended.insert(end.getSourceTask()).second;
    if (isFirstFromSender) request.hasFailed |= request.received[end.getSourceTask()].value() != end.getValue(2);
    request.ends.push_back(end);
    endIfDone(end.getLong(0), std::move(lock));
    for (const Tuple& abandoned : dropAbandonedRequests()) next().ack(abandoned);
  }

  /// Forgets the requests that nobody waits for any more, and returns the end markers that they held.
  std::vector<Tuple> dropAbandonedRequests() {
    const std::scoped_lock lock(mutex_);
    const std::int64_t oldest = oldestOpen_ * BatchId::kAttempts;
    std::vector<Tuple> ends;
    while (!requests_.empty() && requests_.begin()->first < oldest) {
      std::ranges::move(requests_.begin()->second.ends, std::back_inserter(ends));
      requests_.erase(requests_.begin());
    }
    return ends;
  }

  /// Takes the lock over, so that it can release it before it emits.
  void endIfDone(std::int64_t id, std::unique_lock<std::mutex> lock) {
    const auto found = requests_.find(id);
    if (found->second.ended.size() < senders_ || !found->second.unanswered.empty()) return;
    Request request = std::move(found->second);
    requests_.erase(found);
    const std::int64_t oldestOpen = oldestOpen_;
    lock.unlock();

    if (request.hasFailed) {
      for (const Tuple& end : request.ends) next().fail(end);
      return;
    }
    for (const int task : receivers_) {
      next().emitDirect(task, kBatchEndStream, request.ends, {id, oldestOpen, request.sent[task].value()});
    }
    for (const Tuple& end : request.ends) next().ack(end);
  }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    if (isSystemId(to.stream)) return next().send(to, anchors, values);
    if (values.empty() || !values[0].is(Value::Type::Long)) {
      throw Error(text::cat("the first value of a DRPC bolt's tuple must be its request, but it emits ",
                            values.toString(200)));
    }
    const TaskIds receivers = next().send(to, anchors, values);
    const std::scoped_lock lock(mutex_);
    if (const auto request = requests_.find(values[0].asLong()); request != requests_.end()) {
      for (const int task : receivers) request->second.sent[task].add(to.stream, values);
    }
    return receivers;
  }

  void ack(const Tuple& input) override {
    next().ack(input);
    noteAnswer(input, false);
  }
  void fail(const Tuple& input) override {
    next().fail(input);
    noteAnswer(input, true);
  }
  void deferAck(const Tuple& input, DeferredAcks& held) override {
    next().deferAck(input, held);
    noteAnswer(input, false);
  }
  void noteAnswer(const Tuple& input, bool failed) {
    if (input.isSystem()) return;
    std::unique_lock lock(mutex_);
    const auto request = requests_.find(input.getLong(0));
    if (request == requests_.end()) return;
    const bool wasUnanswered = request->second.unanswered.erase(&input.data()) != 0;
    if (!wasUnanswered) return;
    request->second.hasFailed |= failed;
    endIfDone(request->first, std::move(lock));
  }

  std::size_t senders_ = 0;
  std::vector<int> receivers_;
  std::mutex mutex_;
  std::map<std::int64_t, Request> requests_;
  std::int64_t oldestOpen_ = 0;
};

}  // namespace

ComponentObject coordinated(ComponentObject bolt) {
  ComponentSpec spec{std::move(bolt), {}, {}};
  wrapInstances<CoordinatedBolt, IRichBolt>(spec);
  return {.factory = spec.object.factory};
}

}  // namespace teacup::drpc::detail
