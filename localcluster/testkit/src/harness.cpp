#include <teacup/graph/builder.hpp>
#include <teacup/testkit/harness.hpp>
#include <teacup/text.hpp>

#include "host/bolt_host.hpp"
#include "host/spout_host.hpp"
#include "host/standalone_driver.hpp"

namespace teacup::testkit {
namespace {

constexpr std::string_view kHarnessed = "tested";

std::unique_ptr<TopologyLayout> layoutAlone(const ComponentObject& object, const Config& conf, bool isSpout) {
  TopologyBuilder builder;
  if (isSpout) {
    builder.setSpout(kHarnessed, object);
  } else {
    builder.setBolt(kHarnessed, object);
  }
  StormTopology topology = builder.createTopology();
  const ComponentTraits& traits = topology.find(kHarnessed)->traits;
  if (traits.stateful || traits.batchSpout || traits.batchBolt)
    throw Error("checkpoints and batches need a cluster: use completeTopology");
  return std::make_unique<TopologyLayout>("harness-1-0", std::move(topology),
                                          keys::defaults().putAll(conf).put(keys::kName, "harness"));
}

}  // namespace

/// Drives a host by hand, on a clock that moves only when the test or the component says so.
class Harness::Rig final : public StandaloneDriver {
 public:
  Rig(std::unique_ptr<TopologyLayout> alone, bool isSpout)
      : StandaloneDriver(*alone, alone->find(kHarnessed)->tasks.front()), layout(std::move(alone)) {
    if (isSpout) {
      host = &spout.emplace(setting(), *this);
    } else {
      host = &bolt.emplace(setting(), *this);
    }
  }
  ~Rig() override {
    const CurrentHost current(*host);
    host->reset(false);
  }

  /// Runs `action` as a call of the task, after what other threads have asked of its collector.
  void call(const std::function<void()>& action = {}) {
    const CurrentHost current(*host);
    host->externalCalls().runAll();
    if (action) action();
  }
  void start() {
    if (spout) {
      StandaloneDriver::start(*spout);
      spout->setActive(true);
    } else {
      StandaloneDriver::start(*bolt);
      bolt->scheduleTicks();
    }
  }
  void advanceTime(Duration length) {
    const TimePoint target = after(now(), length);
    while (host->nextTimer() <= target && host->nextTimer() != kNever) {
      moveClock(host->nextTimer());
      host->runNextTimer();
    }
    moveClock(target);
  }

  TimePoint now() const override { return time_.load(); }
  void log(LogLevel /*level*/, std::string_view /*message*/) override {}
  void notify() override {}
  bool callerMayBlock() const override { return false; }
  void suspend(TimePoint deadline, const std::function<bool()>& done) override {
    if (done()) return;
    if (deadline == kNever) throw Error("a wait without an end, such as awaitWake, needs a local cluster");
    moveClock(deadline);
  }
  bool isStopping() const override { return false; }
  void recordError(std::string_view message) override { errors.emplace_back(message); }

  static ValuesView admit(const Route& /*route*/, ValuesView values) { return values; }
  static bool knowsReceivers(const Route& /*route*/, const Destination& /*to*/, ValuesView /*values*/) {
    return true;
  }
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, Anchors anchors) {
    emitted.push_back(
        {std::string(to.stream), Values(values), {anchors.begin(), anchors.end()}, {}, to.directTask});
    return route.tasks;
  }
  void answer(const Tuple& input, bool ack) { (ack ? acked : failed).push_back(input); }
  static void resetTimeout(const Tuple& /*input*/) {}

  std::uint64_t addTree(const Value& /*messageId*/) { return ++trees_; }
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, const Value& messageId,
                  std::uint64_t /*root*/) {
    emitted.push_back({std::string(to.stream), Values(values), {}, messageId, to.directTask});
    return route.tasks;
  }
  static void onFinished(bool /*finished*/) {}
  static void waitForWake() {}

  std::unique_ptr<TopologyLayout> layout;
  std::vector<Emitted> emitted;
  std::vector<Tuple> acked, failed;
  std::vector<std::string> errors;
  std::optional<BoltHost<Rig>> bolt;
  std::optional<SpoutHost<Rig>> spout;
  ComponentHost* host;

 private:
  void moveClock(TimePoint to) { time_ = std::max(now(), to); }

  std::atomic<TimePoint> time_{};  // Any thread may read it. It orders nothing.
  std::uint64_t trees_ = 0;
};

Tuple testTuple(Values values, const TupleOptions& options) {
  std::vector<std::string> names = options.fields.toList();
  while (options.fields.empty() && names.size() < values.size())
    names.push_back(text::cat("field", names.size() + 1));
  return {std::move(values), Fields(std::move(names)), options.component, options.stream, options.task};
}

Harness::Harness(const ComponentObject& object, const Config& conf, bool isSpout)
    : rig_(std::make_unique<Rig>(layoutAlone(object, conf, isSpout), isSpout)) {
  rig_->call([this] { rig_->start(); });
}

Harness::~Harness() = default;

Harness::Rig& Harness::rig() const {
  rig_->call();
  return *rig_;
}

const std::vector<Emitted>& Harness::emitted() const { return rig().emitted; }
const std::vector<std::string>& Harness::errors() const { return rig().errors; }

std::vector<Values> Harness::readTuples(std::string_view stream) const {
  rig_->layout->find(kHarnessed)->outputIndex(stream);  // Throws if there is none.
  std::vector<Values> tuples;
  for (const Emitted& one : emitted()) {
    if (one.stream == stream) tuples.push_back(one.values);
  }
  return tuples;
}

void Harness::advanceTime(Duration length) {
  rig_->call([&] { rig_->advanceTime(length); });
}

void Harness::endInput() {
  rig_->call([this] { rig_->host->flush(FlushReason::EndOfInput); });
}

void BoltHarness::execute(const Tuple& input) {
  rig().call([&] { rig().bolt->execute(input); });
  advanceTime({});
}
void BoltHarness::cleanup() {
  rig().call([this] { rig().bolt->close(); });
}
const std::vector<Tuple>& BoltHarness::acked() const { return rig().acked; }
const std::vector<Tuple>& BoltHarness::failed() const { return rig().failed; }

void SpoutHarness::nextTuple() {
  rig().call([this] { rig().spout->nextTuple(); });
}
void SpoutHarness::ack(const Value& messageId) {
  rig().call([&] { rig().spout->answer(TraceEvent::Kind::TreeAcked, 0, messageId); });
}
void SpoutHarness::fail(const Value& messageId) {
  rig().call([&] { rig().spout->answer(TraceEvent::Kind::TreeFailed, 0, messageId); });
}
void SpoutHarness::close() {
  rig().call([this] { rig().spout->close(); });
}
bool SpoutHarness::finished() const { return rig().spout->hasFinished(); }

}  // namespace teacup::testkit
