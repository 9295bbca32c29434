#pragma once

#include <teacup/cluster/local_cluster.hpp>

namespace teacup::ui {

/// Says where a dashboard listens.
struct DashboardOptions {
  /// Port 0 picks a free port.
  int port = 0;
  /// Anywhere but on loopback, every request needs the token that is part of url().
  std::string host = "127.0.0.1";
  /// If this is true, the dashboard prints its address on standard error.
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

  /// Returns the port that it listens on, which is never 0.
  int port() const;
  /// Returns the address to open in a browser, with the token if one is needed.
  std::string url() const;

 private:
  struct Serving;
  std::unique_ptr<Serving> serving_;
};

/// Serves the dashboard until Ctrl-C, and then returns. Add it to a test to look at the test's cluster.
void inspect(LocalCluster& cluster, const DashboardOptions& options = {});

}  // namespace teacup::ui
