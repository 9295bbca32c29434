#include "api/routes.hpp"

#include <regex>

#include "secrets.hpp"

namespace teacup::ui {
namespace {

Response jsonResponse(int status, const Value& body) { return {status, "application/json", toLossyJson(body)}; }

Response errorResponse(int status, std::string_view title, const Error& error) {
  return jsonResponse(status, ValueMap{{"error", title}, {"errorMessage", error.what()}});
}

Routes::RawHandler answeringInJson(Routes::Handler handler) {
  return [handler = std::move(handler)](const Request& request) {
    try {
      return jsonResponse(200, handler(request));
    } catch (const NotAliveException& error) {
      return errorResponse(404, "Not Found", error);
    } catch (const Error& error) {
      return errorResponse(400, "Bad Request", error);
    }
  };
}

Value hidingTexts(const Value& view, const std::vector<std::string>& secrets) {
  if (view.is(Value::Type::String)) return withoutSecrets(std::string(view.asString()), secrets);
  if (view.is(Value::Type::List))
    return listBy(view.asList(), [&](const Value& item) { return hidingTexts(item, secrets); });
  if (!view.is(Value::Type::Map)) return view;
  ValueMap hidden;
  for (const auto& [key, item] : view.asMap()) hidden[key] = hidingTexts(item, secrets);
  return hidden;
}

}  // namespace

Value withoutSecretsOf(const TopologyInfo& info, const Value& view) {
  std::vector<std::string> spellings;
  for (const std::string& secret : secretsIn(info.conf)) {
    // In a printed value, quotes and backslashes are escaped.
    const std::string quoted = text::quote(secret);
    spellings.push_back(quoted.substr(1, quoted.size() - 2));
    if (spellings.back() != secret) spellings.push_back(secret);
  }
  return spellings.empty() ? view : hidingTexts(view, spellings);
}

struct Routes::Route {
  std::string method;
  std::regex pattern;
  RawHandler handler;
};

Routes::Routes(OneThread* postThread) : postThread_(postThread) {}
Routes::~Routes() = default;

void Routes::get(const std::string& pattern, const Handler& handler) { getRaw(pattern, answeringInJson(handler)); }

void Routes::getRaw(const std::string& pattern, const RawHandler& handler) {
  routes_.push_back({"GET", std::regex(pattern), handler});
}

void Routes::post(const std::string& pattern, const Handler& handler) {
  const auto onPostThread = [thread = postThread_, handler](const Request& request) {
    if (thread == nullptr) return handler(request);
    return thread->run([&] { return handler(request); });
  };
  routes_.push_back({"POST", std::regex(pattern), answeringInJson(onPostThread)});
}

Response Routes::answer(Request request) const {
  for (const Route& route : routes_) {
    if (route.method != request.method) continue;
    std::smatch groups;
    if (!std::regex_match(request.path, groups, route.pattern)) continue;
    request.captures.assign(groups.begin() + 1, groups.end());
    return route.handler(request);
  }
  return {.status = 404};
}

}  // namespace teacup::ui
