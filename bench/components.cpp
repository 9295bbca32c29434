// What state and the dashboard cost.
#include <teacup/text.hpp>

#include <unistd.h>

#include <filesystem>
#include <thread>

#include "bench/support.hpp"

#ifdef TEACUP_BENCH_UI
#include <teacup/ui.hpp>

#include <boost/asio/ip/tcp.hpp>
#endif

namespace bench {
namespace {

#ifdef TEACUP_BENCH_UI
void refreshPage(int port, const std::string& id) {
  for (const std::string& path :
       {std::string("cluster"), "topology?id=" + id, "component?component=count&id=" + id}) {
    boost::asio::ip::tcp::iostream server("127.0.0.1", std::to_string(port));
    server << "GET /api/teacup/" << path << " HTTP/1.1\r\nHost: localhost\r\n\r\n" << std::flush;
    const std::string response(std::istreambuf_iterator<char>(server), {});
    if (response.empty()) throw Error("the dashboard has not answered " + path);
  }
}

/// Asks for what the page asks for, as often as it does.
std::shared_ptr<void> openDashboard(LocalCluster& cluster) {
  struct Viewer {
    explicit Viewer(LocalCluster& cluster)
        : dashboard(cluster, {.announce = false}),
          thread([this, &cluster](const std::stop_token& stop) { watch(cluster, stop); }) {}
    void watch(LocalCluster& cluster, const std::stop_token& stop) const {
      for (int tenth = 0; !stop.stop_requested(); ++tenth) {
        std::this_thread::sleep_for(100ms);
        if (tenth % 10 != 0) continue;
        for (const TopologySummary& topology : cluster.getClusterInfo().topologies)
          refreshPage(dashboard.port(), topology.id);
      }
    }
    ui::Dashboard dashboard;
    std::jthread thread;
  };
  return std::make_shared<Viewer>(cluster);
}

/// What the process gains over ten minutes' worth of the page's requests, after a tenth as many, under endless
/// load.
Figures dashboardGrowth() {
  TopologyBuilder builder;
  builder.setSpout("numbers", countingSpout(SIZE_MAX));
  builder.setBolt("count", sinkBolt(), 2).fieldsGrouping("numbers", {"value"});
  LocalCluster cluster;
  const std::string id = cluster.submitTopology("endless", {}, builder.createTopology());
  const ui::Dashboard dashboard(cluster, {.announce = false});
  const auto afterRefreshes = [&](std::size_t refreshes) {
    for (std::size_t i = 0; i < scaled(refreshes); ++i) refreshPage(dashboard.port(), id);
    return residentMegabytes();
  };
  const double before = afterRefreshes(60);
  return {{"megabytes", afterRefreshes(600) - before}};
}
#endif

void addComponents() {
  constexpr int kPasses = 5;  // Long enough for several checkpoints and refreshes.
  const auto longRun = [](const std::string& name, WordCountShape shape) {
    shape.passes = kPasses;
    add("long/" + name, 5, [shape] {
      const Value file = shape.conf.get(keys::kStateProviderConfig, "");
      const double rate = teacupWordCount(shape);
      std::filesystem::remove(file.asString());
      return Figures{{"per_second", rate}};
    });
  };
  const std::string file = std::filesystem::temp_directory_path() / text::cat("teacup-bench-", ::getpid(), ".db");
  longRun("unacked", {});
  longRun("acked", {.acking = true});
  longRun("stateful_memory", {.acking = true, .stateful = true});
  const Config sqlite = Config().put(keys::kStateProvider, "sqlite").put(keys::kStateProviderConfig, file);
  longRun("stateful_sqlite", {.acking = true, .stateful = true, .conf = sqlite});
  // The same bolts with nothing tracked, and no checkpoint before the end.
  longRun("no_guarantee",
          {.stateful = true,
           .conf = Config().put(keys::kCheckpointInterval, 3'600'000).put(keys::kMessageTimeout, 7200)});
  const auto exactlyOnce = [](Config conf) {
    conf.put(keys::kGuarantee, "exactly-once").put(keys::kCheckpointInterval, 1000);
    return WordCountShape{.stateful = true, .rewinds = true, .conf = conf};
  };
  longRun("exactly_once_memory", exactlyOnce({}));
  longRun("exactly_once_sqlite", exactlyOnce(sqlite));
#ifdef TEACUP_BENCH_UI
  longRun("dashboard", {.companion = openDashboard});
  add("dashboard/growth", 1, dashboardGrowth);
#endif
}

const Suite kComponents(addComponents);

}  // namespace
}  // namespace bench
