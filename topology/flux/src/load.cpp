#include <teacup/flux.hpp>

#include "object_maker.hpp"
#include "script_folder.hpp"
#include "secrets.hpp"

namespace teacup::flux {
namespace {

class TopologyMaker {
 public:
  TopologyMaker(const Definition& definition, const ComponentRegistry& registry, const std::string& path,
                const Options& options)
      : definition_(definition), maker_(registry, definition.components), path_(path), options_(options) {}

  Topology make() {
    for (const auto& [key, node] : definition_.config) {
      if (const std::string problem = keys::problemWith(key, node.value()); !problem.empty()) {
        throw Error(text::cat(node.where(), ": ", problem));
      }
      builder_.conf().put(key, node.value());
    }
    for (const std::string& id : definition_.components.ids) {
      maker_.component(id, definition_.components.nodes.at(id));
    }
    std::string name = definition_.name ? definition_.name->string() : nameOfFile();
    StormTopology topology = definition_.topologySource ? fromSource(*definition_.topologySource) : fromGraph();
    return {std::move(name), std::move(topology), std::move(objects_)};
  }

 private:
  std::string nameOfFile() const {
    std::string name = std::filesystem::path(path_).stem();
    std::ranges::replace_if(
        name, [](char letter) { return letter == '.' || letter == ':' || letter == '\\'; }, '-');
    return name;
  }

  StormTopology fromSource(const DocumentNode& node) {
    if (!definition_.spouts.ids.empty() || !definition_.bolts.ids.empty() || !definition_.streams.empty()) {
      node.refuse("cannot go with spouts, bolts or streams");
    }
    const auto source = maker_.make(node, {"methodName"});
    const std::string method = node["methodName"].isNull() ? "getTopology" : node["methodName"].string();
    const auto build = source->info->topologies.find(method);
    if (build == source->info->topologies.end()) {
      node.refuse(text::cat("needs the method ", text::quote(method), ", which ", source->info->name, " lacks"));
    }
    StormTopology topology = blaming(node, [&] { return build->second(source->object.get(), builder_.conf()); });
    topology.conf.putAll(builder_.conf());
    return topology;
  }

  StormTopology fromGraph() {
    if (definition_.spouts.ids.empty()) definition_.root().refuse("has no spouts");
    std::set<std::string> subscribers;
    for (const DocumentNode& stream : definition_.streams) subscribers.insert(stream["to"].string());
    for (const std::string& id : definition_.spouts.ids) {
      addVertex(id, definition_.spouts.nodes.at(id),
                [&](const ComponentObject& spout, int hint) { return builder_.setSpout(id, spout, hint); });
    }
    for (const std::string& id : definition_.bolts.ids) {
      const DocumentNode& node = definition_.bolts.nodes.at(id);
      if (subscribers.contains(id)) {
        addVertex(id, node, [&](const ComponentObject& bolt, int hint) {
          return bolts_.emplace(id, builder_.setBolt(id, bolt, hint)).first->second;
        });
      } else {
        maker_.make(node, vertexKeys());
        warn(text::cat(node.where(), ": no stream leads to the bolt ", text::quote(id), ", so it is left out"));
      }
    }
    for (const DocumentNode& stream : definition_.streams) subscribe(stream);
    for (const std::string& id : definition_.workerHooks.ids) {
      const DocumentNode& node = definition_.workerHooks.nodes.at(id);
      const auto hook = maker_.make(node, {"id"});
      if (hook->info->addAsWorkerHook == nullptr) node["className"].refuse("is no worker hook");
      hook->info->addAsWorkerHook(hook->object.get(), builder_);
    }
    return builder_.createTopology();
  }

  /// The loads are for Storm's resource-aware scheduler.
  static std::vector<std::string> vertexKeys() {
    return {"id", "parallelism", "numTasks", "onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad"};
  }

  template <class Declare>
  void addVertex(const std::string& id, const DocumentNode& node, const Declare& declare) {
    const auto instance = maker_.make(node, vertexKeys());
    const detail::ClassInfo& info = *instance->info;
    if (info.asComponent == nullptr) node["className"].refuse("is neither a spout nor a bolt");
    ShellComponent* child = info.asShell != nullptr ? info.asShell(instance->object.get()) : nullptr;
    if (child != nullptr && child->folder().empty()) {
      child->setFolder(options_.resources.empty() ? folderWithScript(child->command(), path_) : options_.resources);
    }
    const auto hint =
        static_cast<int>(node["parallelism"].isNull() ? 1 : node["parallelism"].integer(1, INT32_MAX));
    const auto tasks = static_cast<int>(node["numTasks"].isNull() ? -1 : node["numTasks"].integer(-1, INT32_MAX));
    blaming(node, [&] {
      const ComponentObject object = info.asComponent(instance->object.get());
      OutputFieldsDeclarer declared;
      object.factory()->declareOutputFields(declared);
      streams_[id] = declared.streams();
      auto declarer = declare(withReplacement(id, object), hint);
      declarer.addConfigurations(instance->conf);
      if (tasks != -1) declarer.setNumTasks(tasks);
    });
    objects_[id] = Value::opaque(instance);
  }

  ComponentObject withReplacement(const std::string& id, const ComponentObject& object) {
    if (!options_.spouts.contains(id)) return object;
    const ComponentObject& other = options_.spouts.at(id);
    OutputFieldsDeclarer declared;
    other.factory()->declareOutputFields(declared);
    for (const auto& [stream, info] : streams_.at(id)) {
      if (!declared.streams().contains(stream)) silentStreams_.insert({id, stream});
    }
    return other;
  }

  void subscribe(const DocumentNode& stream) {
    stream.allowOnly({"name", "from", "to", "grouping"});
    const std::string from = stream["from"].string();
    const std::string to = stream["to"].string();
    if (!bolts_.contains(to)) {
      stream["to"].refuse(text::cat("is ", text::quote(to), ", but no bolt has that id",
                                    text::didYouMean(to, definition_.bolts.ids)));
    }
    // As in Storm, ticks come by the config, whether or not a bolt subscribes to them.
    if (from == kSystemComponent) return;
    if (!streams_.contains(from)) {
      stream["from"].refuse(text::cat("is ", text::quote(from),
                                      ", but no spout has that id, nor any bolt that a stream leads to",
                                      text::didYouMean(from, text::keysOf(streams_))));
    }
    const DocumentNode grouping = stream["grouping"];
    grouping.expect(Value::Type::Map);
    grouping.allowOnly({"type", "streamId", "args", "customClass"});
    const std::string id =
        grouping["streamId"].isNull() ? std::string(kDefaultStream) : grouping["streamId"].string();
    const Streams& declared = streams_.at(from);
    if (!declared.contains(id) && !isSystemId(id)) {
      grouping["streamId"].refuse(text::cat("is ", text::quote(id), ", but ", text::quote(from), " declares ",
                                            text::list(text::keysOf(declared))));
    }
    const Grouping how = groupingOf(grouping);
    for (const std::string& field : declared.contains(id) ? how.fields : Fields()) {
      const std::vector<std::string>& fields = declared.at(id).output_fields.toList();
      if (std::ranges::count(fields, field) == 0) {
        grouping.refuse(text::cat("takes the field ", text::quote(field), ", but the stream has ",
                                  text::list(fields), text::didYouMean(field, fields)));
      }
    }
    if (silentStreams_.contains({from, id})) return;
    blaming(stream, [&] { bolts_.at(to).grouping({from, id}, how); });
  }

  Grouping groupingOf(const DocumentNode& node) {
    // These are in the order of Grouping::Kind.
    static const std::vector<std::string> kTypes{
        "SHUFFLE",          "FIELDS",      "GLOBAL",      "ALL",     "NONE",  "DIRECT",
        "LOCAL_OR_SHUFFLE", "LOCAL_FIRST", "PARTIAL_KEY", "HOT_KEY", "CUSTOM"};
    const std::string type = node["type"].string();
    const auto found = std::ranges::find(kTypes, type);
    if (found == kTypes.end()) {
      node["type"].refuse(text::cat("is not one of ", text::list(kTypes), text::didYouMean(type, kTypes)));
    }
    const auto kind = static_cast<Grouping::Kind>(found - kTypes.begin());
    if (kind == Grouping::Kind::Custom) {
      node["customClass"].expect(Value::Type::Map);
      const auto custom = maker_.make(node["customClass"], {});
      if (custom->info->asGrouping == nullptr) node["customClass"]["className"].refuse("is no grouping");
      return custom->info->asGrouping(custom->object.get());
    }
    const bool needsFields = kind == Grouping::Kind::Fields || kind == Grouping::Kind::HotKey;
    if (!needsFields && kind != Grouping::Kind::PartialKey) return {kind};
    if (needsFields) node["args"].expect(Value::Type::List);
    const std::vector<std::string> key = node["args"].strings();
    return {kind, blaming(node["args"], [&] { return Fields(key); })};
  }

  const Definition& definition_;
  ObjectMaker maker_;
  const std::string& path_;
  const Options& options_;
  TopologyBuilder builder_;
  std::map<std::string, BoltDeclarer> bolts_;
  std::map<std::string, Streams> streams_;
  std::set<GlobalStreamId> silentStreams_;
  ValueMap objects_;
};

/// Lists the secrets in the config, but only if one has gone under a key whose name does not hide it.
void noteSecrets(Config& conf, const std::vector<std::string>& secrets) {
  Config shownWithoutList = withoutSecrets(conf);
  shownWithoutList.put(kSubstitutedSecrets, kHiddenSecret);
  Config withList = conf;
  withList.put(kSubstitutedSecrets, listOf(secrets));
  if (withoutSecrets(withList) != shownWithoutList) conf = std::move(withList);
}

}  // namespace

Topology load(const std::string& path, const ComponentRegistry& registry, const Options& options) {
  Substitution substitution(options.filter);
  try {
    const Definition definition(path, substitution);
    Topology made = TopologyMaker(definition, registry, path, options).make();
    noteSecrets(made.topology.conf, substitution.secrets());
    return made;
  } catch (const Error& error) {
    throw Error(withoutSecrets(error.what(), substitution.secrets()));
  }
}

}  // namespace teacup::flux
