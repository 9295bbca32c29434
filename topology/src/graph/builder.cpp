#include <teacup/errors.hpp>
#include <teacup/graph/builder.hpp>
#include <teacup/graph/wiring_pass.hpp>
#include <teacup/text.hpp>

namespace teacup {
namespace {

std::string keptForTheBuilder(std::string_view name) {
  return text::cat("the name ", text::quote(name), " starts with \"$\", which is kept for what the builder adds");
}

}  // namespace

void detail::configure(ComponentSpec& spec, std::string_view key, Value value) {
  if (key == "topology.kryo.register") {
    throw UsageError("topology.kryo.register cannot be set in a component's config");
  }
  spec.common.json_conf.put(key, std::move(value));
}

BoltDeclarer& BoltDeclarer::subscribe(Id from, Id stream, Grouping how) {
  for (const Id name : {from, stream}) {
    if (name.starts_with('$') && name != kStateStream) throw UsageError(keptForTheBuilder(name));
  }
  if (how.kind == Kind::Fields && how.fields.empty()) how.kind = Kind::Global;  // As in Storm.
  spec().common.inputs.insert_or_assign({std::string(from), std::string(stream)}, std::move(how));
  return *this;
}

BoltDeclarer& BoltDeclarer::subscribeState(Id stateSpout) { return allGrouping(stateSpout, kStateStream); }

StormTopology TopologyBuilder::createTopology() const { return runWiringPasses(topology_); }

ComponentSpec& TopologyBuilder::add(Role role, std::string_view id, ComponentObject object, int parallelism) {
  const auto refuse = [id](std::string_view problem) {
    throw UsageError(text::cat("component ", text::quote(id), ": ", problem));
  };
  if (topology_.find(id) != nullptr) refuse("the id is already declared for " + topology_.label(id));
  if (id.starts_with('$')) refuse("ids that start with \"$\" are kept for the components that the builder adds");
  if (parallelism < 1) refuse("Parallelism must be positive.");
  const std::unique_ptr<IRichComponent> probe = object.factory ? object.factory() : nullptr;
  if (!probe) refuse("its factory makes no component");

  OutputFieldsDeclarer declarer;
  probe->declareOutputFields(declarer);
  for (const auto& stream : declarer.streams()) {
    if (stream.first.starts_with('$') && stream.first != kStateStream) refuse(keptForTheBuilder(stream.first));
  }
  ComponentSpec spec{std::move(object), {{}, declarer.streams(), parallelism, {}}, probe->traits()};
  for (const auto& [key, value] : probe->getComponentConfiguration()) detail::configure(spec, key, value);
  const auto* child = dynamic_cast<const detail::RunsCommand*>(probe.get());
  if (child != nullptr && child->isBareCommand() && spec.object.name.empty()) {
    spec.object.kind = ComponentObject::Kind::Shell;
    spec.object.command = child->command();
  }

  const bool isSpout = dynamic_cast<const IRichSpout*>(probe.get()) != nullptr || spec.traits.declaredAsSpout;
  const bool declaresState = declarer.streams().contains(kStateStream);
  ComponentSpecs* specs = nullptr;
  if (!isSpout) {
    if (declaresState) refuse(keptForTheBuilder(kStateStream));
    if (role != Role::Bolt) refuse("it is a bolt: use setBolt");
    specs = &topology_.bolts;
  } else if (declaresState) {
    if (role != Role::StateSpout) refuse("it is a state spout: use setStateSpout");
    specs = &topology_.state_spouts;
  } else {
    if (role != Role::Spout) refuse("it is a spout: use setSpout");
    specs = &topology_.spouts;
  }
  return specs->emplace(id, std::move(spec)).first->second;
}

}  // namespace teacup
