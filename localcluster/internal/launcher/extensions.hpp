#pragma once

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/cluster/run.hpp>

#include "launcher/command_line.hpp"

// The optional targets add these to teacup::run. The symbols are weak here, and linking a target pulls its own in.
namespace teacup {

struct StormExtension {
  /// If a Storm worker has started this process, serves one component and returns the exit code.
  std::optional<int> (*serveIfInWorker)(const ProgramBody& body);
  void (*runOnStorm)(const CommandLine& line, const ConfigLayers& layers, const ProgramBody& body);
};

struct DashboardExtension {
  /// It serves until the handle is dropped.
  std::shared_ptr<void> (*serve)(LocalCluster& cluster, const std::string& host, int port);
};

extern "C" {
[[gnu::weak]] const StormExtension* teacupStormExtension();
[[gnu::weak]] const DashboardExtension* teacupDashboardExtension();
}

}  // namespace teacup
