#pragma once

#include <teacup/cluster/local_cluster.hpp>

namespace teacup::ui {

/// Where a dashboard listens.
struct DashboardOptions {
  /// 0 picks a free one.
  int port = 0;
  /// Anywhere but on loopback, every request needs the token that is part of url().
  std::string host = "127.0.0.1";
  /// Whether to print the address on standard error.
  bool announce = true;
};

/// Serves a cluster's dashboard, REST API and metrics while it lives. The cluster must outlive it.
class Dashboard {
 public:
  /// Throws teacup::Error if it cannot listen.
  explicit Dashboard(LocalCluster& cluster, const DashboardOptions& options = {});
  Dashboard(const Dashboard&) = delete;
  Dashboard& operator=(const Dashboard&) = delete;
  ~Dashboard();

  /// The one that it listens on.
  int port() const;
  /// The address to open.
  std::string url() const;

 private:
  struct Serving;
  std::unique_ptr<Serving> serving_;
};

/// One line for a test: serves the dashboard until Ctrl-C, and then returns.
void inspect(LocalCluster& cluster, const DashboardOptions& options = {});

}  // namespace teacup::ui
