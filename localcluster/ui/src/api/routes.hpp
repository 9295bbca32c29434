#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <httplib.h>

#include <charconv>

#include "model/activity.hpp"
#include "server/one_thread.hpp"

namespace teacup::ui {

/// Adds handlers that answer in JSON. What one throws becomes an error in Storm UI's form.
class Routes {
 public:
  using Handler = std::function<Value(const httplib::Request&)>;
  /// With `postThread`, all that changes something runs there.
  Routes(httplib::Server& server, OneThread* postThread) : server_(server), postThread_(postThread) {}

  void get(const std::string& pattern, const Handler& handler) { server_.Get(pattern, answering(handler)); }
  /// For all that changes something.
  void post(const std::string& pattern, const Handler& handler) {
    server_.Post(pattern, answering([thread = postThread_, handler](const httplib::Request& request) {
                   return thread != nullptr ? thread->run([&] { return handler(request); }) : handler(request);
                 }));
  }

 private:
  static httplib::Server::Handler answering(const Handler& handler) {
    return [handler](const httplib::Request& request, httplib::Response& response) {
      Value body;
      try {
        body = handler(request);
      } catch (const Error& error) {
        response.status = dynamic_cast<const NotAliveException*>(&error) != nullptr ? 404 : 400;
        body = ValueMap{{"error", response.status == 404 ? "Not Found" : "Bad Request"},
                        {"errorMessage", error.what()}};
      }
      response.set_content(toLossyJson(body), "application/json");
    };
  }

  httplib::Server& server_;
  OneThread* postThread_;
};

inline int wholeNumber(const std::string& written, std::string_view what) {
  int number = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (error != std::errc() || *end != '\0' || number < 0)
    throw Error(text::cat(what, " must be a whole number, not ", text::quote(written)));
  return number;
}

/// A parameter that may be left out.
inline int wholeNumber(const httplib::Request& request, const char* name, int fallback) {
  return request.has_param(name) ? wholeNumber(request.get_param_value(name), name) : fallback;
}

template <class Range, class Convert>
Value listBy(const Range& items, const Convert& convert) {
  ValueList list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

inline const ComponentTotals& componentIn(const std::map<std::string, ComponentTotals>& components,
                                          const std::string& id) {
  if (const auto found = components.find(id); found != components.end()) return found->second;
  throw NotAliveException(text::cat("the topology has no component ", text::quote(id)));
}

/// Storm UI's paths and field names, under /api/v1.
void addStormApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder);
/// What the page shows, under /api/teacup.
void addPageApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder);
/// What it shows of a simulation, under /api/teacup.
void addDebuggerApi(Routes& routes, LocalCluster& cluster);
/// Its controls for a simulation, under /api/teacup.
void addSteppingApi(Routes& routes, LocalCluster& cluster);
/// Prometheus's text format.
std::string metricsOf(LocalCluster& cluster);

}  // namespace teacup::ui
