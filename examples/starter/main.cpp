// The jobs of Storm's storm-starter, each on a few tuples in the simulator.
#include <teacup/testkit.hpp>

#include "join.hpp"
#include "reach.hpp"
#include "rolling_top_words.hpp"
#include "sessions.hpp"
#include "stateful_word_count.hpp"

using namespace starter;
using testkit::FixedTupleSpout;

static void show(const StormTopology& topology, const std::string& output) {
  std::cout << output << ":\n";
  for (const Values& tuple : testkit::completeTopology(topology).readTuples(output))
    std::cout << "  " << tuple << '\n';
}

int main() try {
  show(rollingTopWords(FixedTupleSpout({"word"}, {{"tea"}, {"cup"}, {"tea"}, {"pot"}, {"urn"}})), "rankings");
  show(paidOrders(FixedTupleSpout({"id", "item", "time"}, {{1, "tea", 1000}, {2, "cake", 2000}}),
                  FixedTupleSpout({"order", "cents", "time"}, {{1, 350, 9000}})),
       "paid");
  show(visits(FixedTupleSpout({"user", "time"}, {{"ada", 0}, {"ada", 60'000}, {"ada", 9'000'000}})), "visits");
  show(statefulWordCount(FixedTupleSpout({"line"}, {{"tea for two"}, {"two for tea tea"}}),
                         FixedTupleSpout({"word"}, {})),
       "counts");

  const Table sharers{{"example.org", {"ada", "bob"}}}, followers{{"ada", {"cy", "di"}}, {"bob", {"di", "ed"}}};
  LocalCluster cluster;
  drpc::LocalDRPC server(cluster);
  cluster.submitTopology("reach", {}, reach(server, sharers, followers));
  std::cout << "reach: " << server.execute("reach", "example.org") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
