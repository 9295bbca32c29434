#include "batches/batch_output.hpp"
#include "batches/marks.hpp"
#include "event_time/marks.hpp"

namespace teacup {
namespace {

class BatchBoltAdapter final : public Adapter<IRichBolt, IBatchBolt> {
 public:
  explicit BatchBoltAdapter(std::function<std::unique_ptr<IBatchBolt>()> make)
      : Adapter(make()), make_(std::move(make)) {}

  ComponentTraits traits() const override {
    return {.marks = {marks::BatchBolt(), marks::StartsEventTime()}, .passes = {&kBatchWiring}};
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    conf_ = &conf;
    context_ = &context;
    out_ = &out;
    senders_ = sendersOn(context, kBatchEndStream);
    receivers_ = BatchOutput::receiversOf(context);
  }

  void execute(const Tuple& input) override {
    if (input.isTick()) {
      out_->ack(input);
      return;
    }
    const BatchId id = BatchId::of(input.getValue(0));
    if (id.number < oldestOpen_) {
      out_->ack(input);
      return;
    }
    Attempt& attempt = batches_[id.number];
    const bool attemptIsOver = id.attempt < attempt.number || (id.attempt == attempt.number && !attempt.bolt);
    if (attemptIsOver) {
      out_->ack(input);
      return;
    }
    try {
      if (id.attempt > attempt.number) begin(attempt, id, input);
      if (input.isSystem()) {
        onEnd(attempt, input);
      } else {
        onTuple(attempt, input);
      }
    } catch (const FailedException&) {
      out_->fail(input);
      drop(attempt, false);
    }
    batches_.erase(batches_.begin(), batches_.lower_bound(oldestOpen_));
  }

 private:
  /// The latest attempt at a batch. It stays, without its bolt, once it is over.
  struct Attempt {
    std::int64_t number = -1;
    std::unique_ptr<BatchOutput> output;
    std::unique_ptr<IBatchBolt> bolt;
    std::map<int, BatchDigest> received;
    std::set<int> ended;
    std::vector<Tuple> ends;
  };

  void drop(Attempt& attempt, bool succeeded) {
    for (const Tuple& end : attempt.ends) {
      if (succeeded) {
        out_->ack(end);
      } else {
        out_->fail(end);
      }
    }
    attempt.bolt.reset();
    attempt = {attempt.number, {}, {}, {}, {}, {}};
  }

  void begin(Attempt& attempt, BatchId id, const Tuple& input) {
    drop(attempt, false);
    attempt.number = id.attempt;
    attempt.output = std::make_unique<BatchOutput>(*out_, id);
    attempt.output->anchorTo({&input, 1});
    attempt.bolt = make_();
    attempt.bolt->prepare(*conf_, *context_, attempt.output->collector(), id);
  }

  void onTuple(Attempt& attempt, const Tuple& input) {
    if (!attempt.ended.contains(input.getSourceTask())) {
      attempt.received[input.getSourceTask()].add(input.getSourceStreamId(), input.getValues());
      attempt.output->anchorTo({&input, 1});
      attempt.bolt->execute(input);
    }
    out_->ack(input);
  }

  // Tuples between two tasks keep their order, so all of that sender's have come.
  void onEnd(Attempt& attempt, const Tuple& end) {
    oldestOpen_ = std::max(oldestOpen_, end.getLong(1));
    if (attempt.ended.contains(end.getSourceTask())) {
      out_->ack(end);
      return;
    }
    attempt.ended.insert(end.getSourceTask());
    if (attempt.received[end.getSourceTask()].value() != end.getValue(2)) throw FailedException();
    attempt.ends.push_back(end);
    if (attempt.ended.size() < senders_) return;
    attempt.output->anchorTo(attempt.ends);
    attempt.bolt->finishBatch();
    attempt.output->end(receivers_, oldestOpen_);
    drop(attempt, true);
  }

  std::function<std::unique_ptr<IBatchBolt>()> make_;
  const Config* conf_ = nullptr;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  std::size_t senders_ = 0;
  std::vector<int> receivers_;
  std::int64_t oldestOpen_ = 0;
  std::map<std::int64_t, Attempt> batches_;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::function<std::unique_ptr<IBatchBolt>()> makeBolt) {
  return std::make_unique<BatchBoltAdapter>(std::move(makeBolt));
}

}  // namespace teacup
