#pragma once

#include <gtest/gtest.h>
#include <teacup/files/text_reader.hpp>
#include <teacup/state/stateful_bolt.hpp>
#include <teacup/testkit.hpp>
#include <teacup/testkit/gmock.hpp>
#include <teacup/text.hpp>

#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <set>

namespace teacup::tests {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using testkit::completeTopology;
using testkit::FeederSpout;
using testkit::FixedTupleSpout;
using testkit::TuplesAre;
using testkit::UnorderedTuplesAre;

/// A bolt from functions. Each task has its own copy of them.
struct Bolt : BaseRichBolt {
  using Execute = std::function<void(const Tuple&, OutputCollector&)>;
  Bolt(Fields declared, Execute function) : fields(std::move(declared)), onExecute(std::move(function)) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare(direct, fields);
    declarer.declareStream("side", fields);
  }
  void prepare(const Config&, TopologyContext& given, OutputCollector& collector) override {
    out = &collector;
    context = &given;
    if (onPrepare) onPrepare(*this);
  }
  void execute(const Tuple& input) override { onExecute(input, *out); }
  void cleanup() override {
    if (onCleanup) onCleanup(*this);
  }

  Fields fields;
  Execute onExecute;
  std::function<void(Bolt&)> onPrepare, onCleanup;
  bool direct = false;
  OutputCollector* out = nullptr;
  TopologyContext* context = nullptr;
};

struct Spout : BaseRichSpout {
  explicit Spout(std::function<void(SpoutOutputCollector&)> function) : onNext(std::move(function)) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void nextTuple() override { onNext(*out); }
  void ack(const Value& id) override {
    if (onAnswer) onAnswer(id, true, *out);
  }
  void fail(const Value& id) override {
    if (onAnswer) onAnswer(id, false, *out);
  }
  void close() override {
    if (onClose) onClose();
  }

  std::function<void(SpoutOutputCollector&)> onNext;
  std::function<void(const Value&, bool acked, SpoutOutputCollector&)> onAnswer;
  std::function<void()> onClose;
  SpoutOutputCollector* out = nullptr;
};

/// Counts in its state how often it has had each value at one position.
struct Tally : BaseStatefulBolt {
  explicit Tally(std::size_t counted = 0) : position(counted) {}

  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    const Value& key = input.getValue(position);
    state->put(key, state->get(key, 0).asLong() + 1);
    out->ack(input);
  }

  std::size_t position;
  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

/// Emits 0, 1, … below `count`, and keeps its position in its state.
struct Log : BaseStatefulSpout {
  explicit Log(std::int64_t length, Duration between = {}) : count(length), pause(between) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"n"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void nextTuple() override {
    const std::int64_t next = state->get("next", 0).asLong();
    if (next == count) return out->finish();
    out->emit({next});
    state->put("next", next + 1);
    if (pause > Duration()) teacup::sleep(pause);
  }
  std::int64_t count;
  Duration pause;
  SpoutOutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

/// Emits 0, 1, … below `count`, each as its own message id if `reliable`.
inline Spout numbers(std::int64_t count, bool reliable = true) {
  return Spout([count, reliable, next = std::int64_t{0}](SpoutOutputCollector& out) mutable {
    if (next == count) return out.finish();
    out.emit({next}, reliable ? Value(next) : Value());
    ++next;
  });
}
inline Spout endless() { return numbers(INT64_MAX); }

inline Bolt relay(Fields fields = {"n"}) {
  return {std::move(fields), [](const Tuple& input, OutputCollector& out) {
            out.emit(input, input.getValues());
            out.ack(input);
          }};
}
inline Bolt sink() {
  return {{"n"}, [](const Tuple& input, OutputCollector& out) { out.ack(input); }};
}
inline Bolt silent() {
  return {{"n"}, [](const Tuple&, OutputCollector&) {}};
}

/// "spout" → shuffle → "bolt"
template <class SpoutSource, class BoltSource>
TopologyBuilder pair(const SpoutSource& spout, const BoltSource& bolt, int bolts = 1) {
  TopologyBuilder builder;
  builder.setSpout("spout", spout);
  builder.setBolt("bolt", bolt, bolts).shuffleGrouping("spout");
  return builder;
}

inline Config quiet() { return Config().put(keys::kLogLevel, "off"); }
/// For a harness whose sink or state provider is to write.
inline Config forReal(Config conf = quiet()) { return conf.put(keys::kDryRun, false); }
inline Config tinyQueues() { return quiet().put(keys::kReceiveBuffer, 2); }

/// What tasks tell the test.
template <class Item>
class Notes {
 public:
  void add(Item item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
    grown_.notify_all();
  }
  /// Once there are at least `count`.
  std::vector<Item> items(std::size_t count = 0) {
    std::unique_lock lock(mutex_);
    grown_.wait(lock, [&] { return items_.size() >= count; });
    return items_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable grown_;
  std::vector<Item> items_;
};

/// The message of what `action` throws.
template <class Thrown = Error, class Action>
std::string thrown(const Action& action) {
  try {
    action();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// What is written to standard error during `action`.
inline std::string logOf(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  EXPECT_NO_THROW(action());
  return testing::internal::GetCapturedStderr();
}

/// The command for one of the components of tests/data/children.py.
inline std::vector<std::string> pystorm(const std::string& component) {
  return {TEACUP_ROOT "/build/venv/bin/python", TEACUP_ROOT "/tests/data/children.py", component};
}

inline std::string failureOf(const TopologyBuilder& builder, const Config& conf = quiet()) {
  return thrown<TopologyFailedException>([&] { completeTopology(builder.createTopology(), {.conf = conf}); });
}

inline std::string contentOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    path_ = std::filesystem::temp_directory_path() / "teacup-test-XXXXXX";
    if (::mkdtemp(path_.data()) == nullptr) throw Error("cannot make " + path_);
  }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  std::string path(const std::string& name) const { return path_ + '/' + name; }
  std::string write(const std::string& name, std::string_view content) const {
    writeTextFile(path(name), content);
    return path(name);
  }

 private:
  std::string path_;
};

/// For tests that must hold on real threads and in the simulator.
class BothModes : public testing::TestWithParam<bool> {
 protected:
  static ClusterOptions options() {
    return GetParam() ? ClusterOptions{.simulation = Simulation{.seed = 3}} : ClusterOptions();
  }
  void complete(const TopologyBuilder& builder, const Config& conf = quiet()) {
    cluster.submitTopology("t", conf, builder.createTopology());
    cluster.awaitCompletion("t");
  }
  Counts countsOf(std::string_view component) { return cluster.getTopologyInfo("t").countsOf(component); }

  // Before the cluster, whose tasks write to it until they have stopped.
  Notes<std::string> notes;
  LocalCluster cluster{options()};
};
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define TEACUP_IN_BOTH_MODES(Suite)                    \
  using Suite = BothModes;                             \
  INSTANTIATE_TEST_SUITE_P(In, Suite, testing::Bool(), \
                           [](const auto& mode) { return mode.param ? "Simulation" : "Threads"; })

// NOLINTEND(bugprone-macro-parentheses)

/// TEACUP_TEST_SEEDS in the environment, or `usual`; with TEACUP_FEW_SEEDS, for slow builds, a tenth of that.
inline std::uint64_t seedCount(std::uint64_t usual) {
  const char* given = std::getenv("TEACUP_TEST_SEEDS");
  if (given != nullptr) return std::stoull(given);
  return std::getenv("TEACUP_FEW_SEEDS") != nullptr ? std::max<std::uint64_t>(2, usual / 10) : usual;
}

/// Calls `test` for seedCount(usual) seeds, or only for TEACUP_SEED, and stops at the first that fails.
inline void forEachSeed(std::uint64_t usual, const std::function<void(std::uint64_t)>& test) {
  const char* only = std::getenv("TEACUP_SEED");
  const std::uint64_t first = only != nullptr ? std::stoull(only) : 0,
                      end = only != nullptr ? first + 1 : seedCount(usual);
  for (std::uint64_t seed = first; seed < end && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(text::cat("TEACUP_SEED=", seed));
    EXPECT_NO_THROW(test(seed));
  }
}

/// For property tests: the seed draws the engine's tuning, and time passes while tasks work.
inline Simulation variedSimulation(std::uint64_t seed) {
  return {.seed = seed,
          .strategy = seed % 4 == 3 ? Simulation::Strategy::Pct : Simulation::Strategy::Uniform,
          .tuning = EngineTuning::drawn(seed, true)};
}

}  // namespace teacup::tests
