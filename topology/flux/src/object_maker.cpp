#include "object_maker.hpp"

namespace teacup::flux {
namespace {

void callOrRefuse(const std::vector<detail::Overload>& overloads, std::shared_ptr<void>& object,
                  const ValueList& arguments, const DocumentNode& node, const std::string& callee) {
  const bool called = blaming(node, [&] { return detail::callFirstThatFits(overloads, object, arguments); });
  if (!called) node.refuse("gives " + detail::describeMismatch(overloads, arguments, callee));
}

std::string describeMissing(const std::string& className, std::string_view what, const std::string& name,
                            const detail::Overloads& all) {
  std::vector<std::string> names = text::keysOf(all);
  std::erase(names, "");
  const std::string hint = text::didYouMean(name, names);
  return text::cat("needs the ", what, " ", text::quote(name), ", which ", className, " lacks here",
                   hint.empty() && !names.empty() ? "; it has " + text::list(names) : hint);
}

}  // namespace

std::shared_ptr<const detail::ClassInfo> ObjectMaker::classOf(const DocumentNode& name) const {
  const std::string wanted = name.string();
  auto info = registry_.find(wanted);
  if (!info) name.refuse("is " + registry_.describeUnknown(wanted));
  return info;
}

std::shared_ptr<detail::ClassInstance> ObjectMaker::make(const DocumentNode& node,
                                                         std::vector<std::string> otherKeys) {
  otherKeys.insert(otherKeys.end(),
                   {"className", "constructorArgs", "factory", "factoryArgs", "properties", "configMethods"});
  node.allowOnly(otherKeys);
  const auto info = classOf(node["className"]);
  auto instance = std::make_shared<detail::ClassInstance>(detail::ClassInstance{info, info->type, nullptr});

  const std::string factory = node["factory"].isNull() ? "" : node["factory"].string();
  const DocumentNode arguments = node[factory.empty() ? "constructorArgs" : "factoryArgs"];
  const DocumentNode unused = node[factory.empty() ? "factoryArgs" : "constructorArgs"];
  if (!unused.items().empty()) unused.refuse(factory.empty() ? "needs a factory" : "cannot go with a factory");
  const auto overloads = info->factories.find(factory);
  if (overloads == info->factories.end()) {
    if (factory.empty()) node.refuse("needs a factory, one of " + text::list(text::keysOf(info->factories)));
    node["factory"].refuse(describeMissing(info->name, "factory", factory, info->factories));
  }
  callOrRefuse(overloads->second, instance->object, argumentsOf(arguments), arguments,
               factory.empty() ? info->name : factory);

  for (const DocumentNode& property : node["properties"].items()) {
    property.allowOnly({"name", "value", "ref"});
    std::string setter = "set" + property["name"].string();
    setter[3] = static_cast<char>(std::toupper(static_cast<unsigned char>(setter[3])));
    const DocumentNode reference = property["ref"];
    if (!reference.isNull() && !property["value"].isNull()) property.refuse("has both a value and a ref");
    callMethod(*instance, setter,
               {reference.isNull() ? property["value"].value() : component(reference.string(), reference)},
               property);
  }
  for (const DocumentNode& method : node["configMethods"].items()) {
    method.allowOnly({"name", "args"});
    callMethod(*instance, method["name"].string(), argumentsOf(method["args"]), method);
  }
  return instance;
}

void ObjectMaker::callMethod(detail::ClassInstance& instance, const std::string& name, const ValueList& arguments,
                             const DocumentNode& node) const {
  const detail::ClassInfo& info = *instance.info;
  if (const auto overloads = info.methods.find(name); overloads != info.methods.end()) {
    callOrRefuse(overloads->second, instance.object, arguments, node, name);
    return;
  }
  if (name != "addComponentConfig" || info.asComponent == nullptr) {
    node.refuse(describeMissing(info.name, "method", name, info.methods));
  }
  if (arguments.size() != 2 || !arguments[0].is(Value::Type::String)) node.refuse("must give a key and a value");
  if (const std::string problem = keys::problemWith(arguments[0].asString(), arguments[1]); !problem.empty()) {
    node.refuse("is refused: " + problem);
  }
  instance.conf.put(arguments[0].asString(), arguments[1]);
}

ValueList ObjectMaker::argumentsOf(const DocumentNode& list) {
  ValueList arguments;
  for (const DocumentNode& argument : list.items()) {
    const Value& given = argument.value();
    const auto isOnly = [&](const char* key) {
      return given.is(Value::Type::Map) && given.asMap().size() == 1 && given.asMap().contains(key);
    };
    if (isOnly("ref")) {
      arguments.push_back(component(argument["ref"].string(), argument["ref"]));
    } else if (isOnly("reflist")) {
      ValueList objects;
      for (const DocumentNode& id : argument["reflist"].items()) objects.push_back(component(id.string(), id));
      arguments.emplace_back(std::move(objects));
    } else {
      arguments.push_back(given);
    }
  }
  return arguments;
}

Value ObjectMaker::component(const std::string& id, const DocumentNode& user) {
  if (const auto found = made_.find(id); found != made_.end()) return found->second;
  const auto node = components_.nodes.find(id);
  if (node == components_.nodes.end()) {
    user.refuse(
        text::cat("is ", text::quote(id), ", but no component has that id", text::didYouMean(id, components_.ids)));
  }
  if (!making_.insert(id).second) {
    user.refuse(text::cat("makes the component ", text::quote(id), " depend on itself"));
  }
  if (making_.size() > Value::kMaxDepth) {
    user.refuse(text::cat("nests references deeper than the limit of ", Value::kMaxDepth));
  }
  Value made = Value::opaque(make(node->second, {"id"}));
  making_.erase(id);
  made_[id] = made;
  return made;
}

}  // namespace teacup::flux
