#pragma once

#include <map>
#include <string>
#include <vector>

namespace teacup::ui {

/// Maps names to texts. Where a request repeats a name, its first text counts.
using NamedTexts = std::map<std::string, std::string>;

/// Returns "" for a name that is missing.
inline std::string textOf(const NamedTexts& texts, const std::string& name) {
  const auto found = texts.find(name);
  return found == texts.end() ? "" : found->second;
}

/// An HTTP request that has arrived in full. Its path, query and form are decoded.
struct Request {
  /// A HEAD appears as "GET", and the server leaves out the body of its response.
  std::string method;
  std::string path;
  NamedTexts query;
  NamedTexts form;
  /// The names are in lower case.
  NamedTexts headers;
  std::string body;
  /// These are the parts of the path that the groups of the route's pattern matched.
  std::vector<std::string> captures;

  bool hasParameter(const std::string& name) const { return query.contains(name) || form.contains(name); }
  /// Looks in the query and then in the form. Returns "" if neither has the name.
  std::string parameter(const std::string& name) const { return textOf(query.contains(name) ? query : form, name); }
};

/// The answer to a request. The server adds the headers Content-Length and Connection.
struct Response {
  int status = 200;
  std::string contentType{};
  std::string body{};
  NamedTexts headers{};
};

}  // namespace teacup::ui
