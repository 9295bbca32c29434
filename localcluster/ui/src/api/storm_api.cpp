#include <teacup/config/keys.hpp>

#include "api/routes.hpp"
#include "api/storm_pages.hpp"

namespace teacup::ui {
namespace {

RebalanceOptions rebalanceOptionsOf(const Request& request) {
  RebalanceOptions options{.wait_secs = wholeNumber(request.captures[1], "the wait")};
  const Value given = request.body.empty() ? Value() : parseJson(request.body)["rebalanceOptions"];
  if (given.isNull()) return options;
  if (!given["numWorkers"].isNull())
    options.num_workers = wholeNumber(given["numWorkers"].toString(), "numWorkers");
  if (given["executors"].isNull()) return options;
  for (const auto& [id, count] : given["executors"].asMap())
    options.num_executors[id] = wholeNumber(count.toString(), "a number of executors");
  return options;
}

}  // namespace

void addStormApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder) {
  routes.get("/api/v1/cluster/summary",
             [&](const Request&) { return storm_pages::cluster(cluster.getClusterInfo()); });
  routes.get("/api/v1/cluster/configuration", [](const Request&) { return keys::defaults().entries(); });
  routes.get("/api/v1/supervisor/summary",
             [&](const Request&) { return storm_pages::supervisors(cluster.getClusterInfo()); });
  routes.get("/api/v1/topology/summary",
             [&](const Request&) { return storm_pages::topologies(cluster.getClusterInfo()); });

  const std::string topology = "/api/v1/topology/([^/]+)";
  routes.get(topology, [&](const Request& request) {
    const TopologyInfo info = cluster.getTopologyInfo(request.captures[0]);
    const std::string system = request.parameter("sys");
    return storm_pages::topology({info, *cluster.getTopology(info.id), recorder.of(info.id), cluster.now()},
                                 system == "1" || system == "true");
  });
  routes.get(topology + "/component/(.+)", [&](const Request& request) {
    const TopologyInfo info = cluster.getTopologyInfo(request.captures[0]);
    return storm_pages::component({info, *cluster.getTopology(info.id), recorder.of(info.id), cluster.now()},
                                  request.captures[1]);
  });

  const auto addOperation = [&](const std::string& name, const std::string& rest,
                                const std::function<void(const std::string&, const Request&)>& act) {
    routes.post(topology + "/" + name + rest, [name, act](const Request& request) {
      act(request.captures[0], request);
      return ValueMap{{"topologyOperation", name}, {"topologyId", request.captures[0]}, {"status", "success"}};
    });
  };
  addOperation("activate", "", [&](const std::string& id, const Request&) { cluster.activate(id); });
  addOperation("deactivate", "", [&](const std::string& id, const Request&) { cluster.deactivate(id); });
  addOperation("rebalance", "/([^/]+)", [&](const std::string& id, const Request& request) {
    cluster.rebalance(id, rebalanceOptionsOf(request));
  });
  addOperation("kill", "/([^/]+)", [&](const std::string& id, const Request& request) {
    const std::string name = cluster.getTopologyInfo(id).name;
    const int waitSeconds = wholeNumber(request.captures[1], "the wait");
    cluster.killTopology(name, {waitSeconds});
  });
}

}  // namespace teacup::ui
