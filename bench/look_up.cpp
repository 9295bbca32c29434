#include "bench/support.hpp"
#include "examples/look_up/job.hpp"

namespace bench {
namespace {

/// The example's look-up of 20 ms, with 1,000 in flight, which allows 50,000 a second at best.
Figures slowLookUps() {
  const std::size_t orders = scaled(150'000);
  TopologyBuilder builder = look_up::job(static_cast<std::int64_t>(orders));
  builder.setBolt("sink", sinkBolt()).shuffleGrouping("look up");
  LocalCluster cluster;
  return {{"per_second", static_cast<double>(orders) / complete(cluster, builder, "sink", orders)}};
}

const Suite kLookUpSuite([] { add("async/look_up", 3, slowLookUps); });

}  // namespace
}  // namespace bench
