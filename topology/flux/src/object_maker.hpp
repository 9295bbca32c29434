#pragma once

#include <teacup/flux/registry.hpp>
#include <teacup/text.hpp>

#include <set>

#include "definition.hpp"

namespace teacup::flux {

/// Makes the objects of a definition, and those that they refer to. Its messages name the types of arguments, never
/// their values, which may be secrets.
class ObjectMaker {
 public:
  ObjectMaker(const ComponentRegistry& registry, const Definition::Section& components)
      : registry_(registry), components_(components) {}

  /// `otherKeys` are those that the node may have besides an object's.
  std::shared_ptr<detail::ClassInstance> make(const DocumentNode& node, std::vector<std::string> otherKeys);
  /// Returns the component with that id, which is made only once. `user` is blamed if there is none.
  Value component(const std::string& id, const DocumentNode& user);

 private:
  std::shared_ptr<const detail::ClassInfo> classOf(const DocumentNode& name) const;
  ValueList argumentsOf(const DocumentNode& list);
  void callMethod(detail::ClassInstance& instance, const std::string& name, const ValueList& arguments,
                  const DocumentNode& node) const;

  const ComponentRegistry& registry_;
  const Definition::Section& components_;
  ValueMap made_;
  std::set<std::string> making_;
};

}  // namespace teacup::flux
