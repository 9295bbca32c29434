#include <teacup/ui.hpp>

#include <iostream>

#include "api/routes.hpp"
#include "launcher/extensions.hpp"
#include "launcher/interrupt.hpp"
#include "server/guarded_server.hpp"

namespace teacup::ui {
namespace {

void servePageFile(const httplib::Request& request, httplib::Response& response) {
  static const std::map<std::string_view, std::string_view> kFiles = {
#include "page_files.inc"
  };
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const auto file = kFiles.find(path);
  if (file == kFiles.end()) {
    response.status = 404;
    return;
  }
  const char* type = path.ends_with(".js")    ? "text/javascript"
                     : path.ends_with(".css") ? "text/css"
                     : path.ends_with(".svg") ? "image/svg+xml"
                                              : "text/html";
  response.set_content(file->second.data(), file->second.size(), text::cat(type, "; charset=utf-8").c_str());
}

}  // namespace

struct Dashboard::Serving {
  Serving(LocalCluster& served, const DashboardOptions& options)
      : cluster(served), server(options.host, options.port), recorder(served) {
    Routes routes(server.routes(), cluster.isSimulated() ? &steps : nullptr);
    addStormApi(routes, cluster, recorder);
    addPageApi(routes, cluster, recorder);
    addDebuggerApi(routes, cluster);
    addSteppingApi(routes, cluster);
    server.routes().Get("/metrics", [this](const httplib::Request&, httplib::Response& response) {
      response.set_content(metricsOf(cluster), "text/plain; version=0.0.4");
    });
    server.routes().Get("/[^/]*", servePageFile);
    server.start();
  }

  LocalCluster& cluster;
  OneThread steps;
  GuardedServer server;
  ActivityRecorder recorder;
};

Dashboard::Dashboard(LocalCluster& cluster, const DashboardOptions& options)
    : serving_(std::make_unique<Serving>(cluster, options)) {
  cluster.setSampling(true);
  if (options.announce) std::cerr << "The dashboard is at " + url() + '\n';
}

Dashboard::~Dashboard() {
  serving_->server.shutDown();
  serving_->cluster.setSampling(false);
}

int Dashboard::port() const { return serving_->server.port(); }
std::string Dashboard::url() const { return serving_->server.url(); }

void inspect(LocalCluster& cluster, const DashboardOptions& options) {
  InterruptHandler interrupts([] {});
  const Dashboard dashboard(cluster, options);
  interrupts.await();
}

}  // namespace teacup::ui

extern "C" const teacup::DashboardExtension* teacup::teacupDashboardExtension() {
  static constexpr DashboardExtension kExtension{
      [](LocalCluster& cluster, const std::string& host, int port) -> std::shared_ptr<void> {
        return std::make_shared<ui::Dashboard>(cluster, ui::DashboardOptions{port, host});
      }};
  return &kExtension;
}
