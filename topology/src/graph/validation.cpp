#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/graph/validation.hpp>
#include <teacup/graph/wiring_pass.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>

#include "graph/layout.hpp"

namespace teacup {
namespace {

class Validator {
 public:
  Validator(const Config& conf, const StormTopology& topology, bool withComponentChecks)
      : conf_(conf),
        topology_(topology),
        ids_(topology.componentIds()),
        withComponentChecks_(withComponentChecks) {}

  std::vector<std::string> run(std::string_view name) && {
    if (name.empty() || name.find_first_of("/.:\\") != std::string_view::npos || !text::isUtf8(name)) {
      add("the topology name ", text::quote(name),
          R"( is illegal: it must be UTF-8, not empty, and without / . : or \)");
    }
    if (topology_.spouts.empty()) add("the topology has no spout");
    if (const auto twice = std::adjacent_find(ids_.begin(), ids_.end()); twice != ids_.end()) {
      add("the id ", text::quote(*twice), " names two components");
    }
    checkConfig(conf_, "");
    for (const std::string& id : ids_) checkComponent(id, *topology_.find(id));
    if (configIsSound_) checkSizes();
    return std::move(problems_);
  }

 private:
  template <class... Parts>
  void add(const Parts&... parts) {
    problems_.push_back(text::cat(parts...));
  }

  /// The search is linear, so a topology with thousands of mistakes gets hints for the first alone.
  std::string hint(std::string_view word, const std::vector<std::string>& candidates) const {
    return problems_.size() < 100 ? text::didYouMean(word, candidates) : "";
  }

  void checkConfig(const Config& conf, std::string_view owner) {
    for (const auto& [key, value] : conf) {
      if (const std::string problem = keys::problemWith(key, value); !problem.empty()) {
        add(owner, problem);
        configIsSound_ = false;
      }
    }
  }

  void checkComponent(const std::string& id, const ComponentSpec& spec) {
    const std::string label = topology_.label(id);
    if (id.empty() || id.starts_with("__")) {
      add(label, " has an illegal id: it must not be empty or start with \"__\"");
    }
    if (!spec.object.factory) add(label, " has no factory");
    if (spec.common.parallelism_hint < 1) add(label, " has a parallelism below 1");
    checkConfig(spec.common.json_conf, label + ": ");
    for (const auto& stream : spec.common.streams) {
      if (stream.first.starts_with("__")) {
        add(label, " declares stream ", text::quote(stream.first),
            ", but ids that start with \"__\" are the system's");
      }
    }
    if (!topology_.bolts.contains(id) && !spec.common.inputs.empty()) {
      add(label, " has inputs, but a spout may have none");
      return;
    }
    for (const auto& [input, grouping] : spec.common.inputs) checkInput(label, input, grouping);
    if (spec.traits.check && configIsSound_ && withComponentChecks_) {
      const std::string problem = spec.traits.check(Config(conf_).putAll(spec.common.json_conf));
      if (!problem.empty()) add(label, ": ", problem);
    }
    for (const WiringPass* pass : spec.traits.passes) {
      if (pass->check != nullptr) std::ranges::move(pass->check(topology_, id), std::back_inserter(problems_));
    }
  }

  void checkInput(const std::string& label, const GlobalStreamId& input, const Grouping& grouping) {
    const std::string from = text::quote(input.componentId);
    const ComponentSpec* source = topology_.find(input.componentId);
    if (source == nullptr) {
      add(label, " subscribes to component ", from, ", which does not exist", hint(input.componentId, ids_));
      return;
    }
    if (input.streamId == kSystemComponent) return;  // In Storm each component has it, and nothing is sent on it.
    const auto stream = source->common.streams.find(input.streamId);
    if (stream == source->common.streams.end()) {
      const std::vector<std::string> declared = text::keysOf(source->common.streams);
      add(label, " subscribes to stream ", text::quote(input.streamId), " of ", from, ", which declares ",
          declared.empty() ? "no stream" : text::list(declared), hint(input.streamId, declared));
      return;
    }
    const Fields& fields = stream->second.output_fields;
    for (const std::string& field : grouping.fields) {
      if (fields.contains(field)) continue;
      add(label, " groups by field ", text::quote(field), ", but stream ", text::quote(input.streamId), " of ",
          from, " has ", text::list(fields.toList()), hint(field, fields.toList()));
    }
    if (grouping.kind == Grouping::Kind::PartialKey && grouping.fields.empty() && fields.empty()) {
      add(label, " has a partial key grouping on a stream without fields");
    }
    if (grouping.kind == Grouping::Kind::HotKey && grouping.fields.empty()) {
      add(label, " has a hot key grouping that names no field");
    }
    if (grouping.kind == Grouping::Kind::Custom && !grouping.custom) {
      add(label, " has a custom grouping without a factory");
    }
  }

  void checkSizes() {
    std::int64_t tasks = 0;
    std::int64_t executors = 0;
    std::int64_t threads = 0;
    const auto count = [&](const ComponentSpec& spec) {
      const int own = taskCount(spec, conf_);
      const int fibers = std::min(own, spec.common.parallelism_hint);
      tasks += own;
      executors += fibers;
      if (spec.common.json_conf.get(keys::kDedicatedThread, conf_.get(keys::kDedicatedThread, false)).asBool()) {
        threads += fibers;
      }
    };
    count(ackerSpec(conf_));
    for (const std::string& id : ids_) count(*topology_.find(id));
    const auto limit = [this](std::int64_t asked, int most, std::string_view what) {
      if (asked > most) add("the topology has ", asked, " ", what, ", past the limit of ", most);
    };
    limit(executors, limits::kExecutors, "executors");
    limit(tasks, limits::kTasks, "tasks");
    limit(threads, limits::kDedicatedThreads, "dedicated threads");
  }

  const Config& conf_;
  const StormTopology& topology_;
  std::vector<std::string> ids_;
  bool withComponentChecks_;
  std::vector<std::string> problems_;
  bool configIsSound_ = true;
};

}  // namespace

std::vector<std::string> findProblems(std::string_view name, const Config& conf, const StormTopology& topology,
                                      bool withComponentChecks) {
  return Validator(conf, topology, withComponentChecks).run(name);
}

}  // namespace teacup
