#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

/// Tuples are (key, sender's sequence number). Each bolt's output depends only on the key, never on the schedule.
StormTopology randomTopology(Random& random, Notes<std::string>& faults) {
  const auto upTo = [&](std::size_t most) { return 1 + static_cast<int>(random.below(most)); };
  using Kind = Grouping::Kind;
  constexpr std::array kKinds = {Kind::Shuffle, Kind::Fields,         Kind::Global,     Kind::All,
                                 Kind::None,    Kind::LocalOrShuffle, Kind::LocalFirst, Kind::PartialKey};
  std::vector<Values> rows(static_cast<std::size_t>(upTo(40)));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {i, i};
  TopologyBuilder builder;
  builder.setSpout("c0", FixedTupleSpout({"key", "sequence"}, rows), upTo(3));
  for (int id = 1, last = upTo(4); id <= last; ++id) {
    BoltDeclarer bolt =
        builder.setBolt(text::cat("c", id),
                        Bolt({"key", "sequence"},
                             [&faults, salt = upTo(1000), sent = 0, seen = std::map<int, std::int64_t>()](
                                 const Tuple& input, OutputCollector& out) mutable {
                               if (std::exchange(seen.try_emplace(input.getSourceTask(), -1).first->second,
                                                 input.getLong(1)) >= input.getLong(1))
                                 faults.add("reordered or repeated: " + input.toString());
                               const std::int64_t mixed = (input.getLong(0) * 31 + salt) % 1009;
                               for (std::int64_t copy = 0; copy < mixed % 3; ++copy)
                                 out.emit(input, {mixed + copy, sent++});
                               mixed % 17 == 0 ? out.fail(input) : out.ack(input);
                             }),
                        upTo(3));
    bolt.setNumTasks(upTo(3));
    for (int inputs = upTo(2); inputs > 0; --inputs) {
      const Kind kind = kKinds[random.below(kKinds.size())];
      bolt.grouping({text::cat("c", upTo(static_cast<std::size_t>(id)) - 1)},
                    {kind, kind == Kind::Fields || kind == Kind::PartialKey ? Fields{"key"} : Fields()});
    }
  }
  const int workers = upTo(3), ackers = upTo(3), queue = upTo(64);
  builder.conf()
      .setNumWorkers(workers)
      .setNumAckers(ackers)
      .put(keys::kReceiveBuffer, queue)
      .put(keys::kThreads, upTo(4));
  return builder.createTopology();
}

std::map<std::string, std::multiset<Value>> outcomeOf(const StormTopology& topology,
                                                      const testkit::CompletedTopology& result) {
  std::map<std::string, std::multiset<Value>> outcome;
  std::map<int, std::uint64_t> sentTo;
  for (const std::string& id : topology.componentIds()) {
    for (const testkit::CapturedTuple& tuple : result.captured(id)) {
      outcome[id].insert(tuple.values[0]);
      for (const int task : tuple.receivers) ++sentTo[task];
    }
  }
  for (const TaskInfo& task : result.info().tasks) {
    if (task.component != kAckerComponent) {
      EXPECT_EQ(task.executed, sentTo[task.id]) << "task " << task.id;
    }
  }
  std::multiset<Value> answered(result.acked("c0").begin(), result.acked("c0").end());
  outcome["acked"] = answered;
  answered.insert(result.failed("c0").begin(), result.failed("c0").end());
  EXPECT_EQ(answered, outcome["c0"]) << "each message id is answered exactly once";
  return outcome;
}

TEST(RandomTopologies, LoseRepeatAndReorderNothingAndAgreeAcrossModes) {
  for (std::uint64_t seed = 0; seed < seedCount(150); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Notes<std::string> faults;
    const StormTopology topology = randomTopology(random, faults);
    const auto simulated = completeTopology(topology, {.seed = seed}),
               real = completeTopology(topology, {.realThreads = true});
    EXPECT_EQ(outcomeOf(topology, simulated), outcomeOf(topology, real));
    ASSERT_THAT(faults.items(), IsEmpty());
    // Without hooks, tuples take the fast path.
    LocalCluster cluster;
    cluster.submitTopology("t", {}, topology);
    cluster.awaitCompletion("t");
    for (const std::string& id : topology.componentIds()) {
      const Counts plain = cluster.getTopologyInfo("t").countsOf(id), watched = real.info().countsOf(id);
      EXPECT_EQ(std::tie(plain.executed, plain.acked, plain.failed),
                std::tie(watched.executed, watched.acked, watched.failed));
    }
  }
}

}  // namespace
}  // namespace teacup::tests
