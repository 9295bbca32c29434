#include <teacup/ui.hpp>

#include <iostream>

#include "api/routes.hpp"
#include "launcher/extensions.hpp"
#include "launcher/interrupt.hpp"
#include "server/guarded_server.hpp"

namespace teacup::ui {
namespace {

std::string_view mediaTypeOf(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript";
  if (path.ends_with(".css")) return "text/css";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/html";
}

Response servePageFile(const Request& request) {
  static const std::map<std::string_view, std::string_view> kFiles = {
#include "page_files.inc"
  };
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const auto file = kFiles.find(path);
  if (file == kFiles.end()) return {.status = 404};
  return {.contentType = text::cat(mediaTypeOf(path), "; charset=utf-8"), .body = std::string(file->second)};
}

}  // namespace

struct Dashboard::Serving {
  Serving(LocalCluster& served, const DashboardOptions& options)
      : cluster(served),
        routes(served.isSimulated() ? &steppingThread : nullptr),
        server(options.host, options.port),
        recorder(served) {
    addStormApi(routes, cluster, recorder);
    addPageApi(routes, cluster, recorder);
    addContentsApi(routes, cluster);
    addDebuggerApi(routes, cluster);
    addSteppingApi(routes, cluster);
    routes.getRaw("/metrics", [this](const Request&) {
      return Response{.contentType = "text/plain; version=0.0.4", .body = metricsOf(cluster)};
    });
    routes.getRaw("/[^/]*", servePageFile);
    server.start([this](Request request) { return routes.answer(std::move(request)); });
  }

  LocalCluster& cluster;
  OneThread steppingThread;
  Routes routes;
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
