#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <charconv>

#include "model/activity.hpp"
#include "server/messages.hpp"
#include "server/one_thread.hpp"

namespace teacup::ui {

/// Chooses the handler for a request. A pattern is a regular expression for the whole path, and the first pattern
/// that matches wins. Add all routes before the first call of answer(), which several threads may then make at
/// once.
class Routes {
 public:
  /// Its result is sent as JSON. A teacup::Error that it throws becomes an error in Storm UI's form.
  using Handler = std::function<Value(const Request&)>;
  using RawHandler = std::function<Response(const Request&)>;

  /// Unless `postThread` is null, the handlers of all POST requests run on it.
  explicit Routes(OneThread* postThread);
  ~Routes();

  void get(const std::string& pattern, const Handler& handler);
  void getRaw(const std::string& pattern, const RawHandler& handler);
  /// Every handler that changes something must be added this way.
  void post(const std::string& pattern, const Handler& handler);

  Response answer(Request request) const;

 private:
  struct Route;
  std::vector<Route> routes_;
  OneThread* postThread_;
};

inline int wholeNumber(const std::string& written, std::string_view what) {
  int number = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (error != std::errc() || *end != '\0' || number < 0)
    throw Error(text::cat(what, " must be a whole number, not ", text::quote(written)));
  return number;
}

/// Returns `fallback` if the request has no parameter of that name.
inline int wholeNumber(const Request& request, const char* name, int fallback) {
  return request.hasParameter(name) ? wholeNumber(request.parameter(name), name) : fallback;
}

template <class Range, class Convert>
Value listBy(const Range& items, const Convert& convert) {
  ValueList list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

inline const ComponentTotals& componentIn(const std::map<std::string, ComponentTotals>& components,
                                          const std::string& id) {
  const auto found = components.find(id);
  if (found != components.end()) return found->second;
  throw NotAliveException(text::cat("the topology has no component ", text::quote(id)));
}

/// Returns the view with each secret of the topology's config hidden, in whatever text it stands.
Value withoutSecretsOf(const TopologyInfo& info, const Value& view);

/// Adds Storm UI's paths, with its field names, under /api/v1.
void addStormApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder);
/// Adds the views that the page shows, under /api/teacup.
void addPageApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder);
/// Adds the page's view of what each task holds, under /api/teacup.
void addContentsApi(Routes& routes, LocalCluster& cluster);
/// Adds the page's views of a simulation, under /api/teacup.
void addDebuggerApi(Routes& routes, LocalCluster& cluster);
/// Adds the page's controls for a simulation, under /api/teacup.
void addSteppingApi(Routes& routes, LocalCluster& cluster);
/// Returns the metrics of every task in Prometheus's text format.
std::string metricsOf(LocalCluster& cluster);

}  // namespace teacup::ui
