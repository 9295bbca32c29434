#include <teacup/errors.hpp>
#include <teacup/graph/registry.hpp>
#include <teacup/text.hpp>

#include <stdexcept>

namespace teacup {
namespace {

template <class Entries>
const auto& registered(const Entries& entries, const std::string& name, std::string_view what) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  const std::vector<std::string> names = text::keysOf(entries);
  throw UsageError(text::cat("the registry has no ", what, " ", text::quote(name), ", only ", text::list(names),
                             text::didYouMean(name, names)));
}

}  // namespace

void ComponentRegistry::requireNew(bool isNew, const std::string& name) {
  if (!isNew) throw UsageError(text::cat("the registry already has ", text::quote(name)));
}

ComponentObject ComponentRegistry::create(const std::string& name, ValueList args) const {
  ComponentFactory factory = [make = registered(components_, name, "component"), args] { return make(args); };
  return {
      .kind = ComponentObject::Kind::Named, .factory = std::move(factory), .name = name, .args = std::move(args)};
}

const Grouping& ComponentRegistry::grouping(const std::string& name) const {
  return registered(groupings_, name, "grouping");
}

}  // namespace teacup
