// What teacup::run does with Apache Storm: on the user's machine, and inside a worker.
#include <teacup/config/keys.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/graph/dot.hpp>

#include <unistd.h>

#include <fstream>
#include <iostream>

#include "client/admission.hpp"
#include "launch.hpp"
#include "launcher/extensions.hpp"
#include "launcher/program_nimbus.hpp"
#include "worker/serve.hpp"

namespace teacup::storm {
namespace {

/// Gives submissions to a function, and all else to another Nimbus if there is one.
class Intercepting final : public Nimbus {
 public:
  using Submit =
      std::function<std::string(const std::string&, const Config&, const StormTopology&, const SubmitOptions&)>;
  Intercepting(Nimbus* next, Submit submit) : next_(next), submit_(std::move(submit)) {}

  void activate(const std::string& name) override { next().activate(name); }
  void deactivate(const std::string& name) override { next().deactivate(name); }
  void rebalance(const std::string& name, const RebalanceOptions& options) override {
    next().rebalance(name, options);
  }
  ClusterInfo getClusterInfo() override { return next().getClusterInfo(); }
  TopologyInfo getTopologyInfo(const std::string& nameOrId) override { return next().getTopologyInfo(nameOrId); }

 private:
  Nimbus& next() const {
    if (next_ == nullptr)
      throw Error("here the program may only submit: it runs inside a Storm worker, or under --validate");
    return *next_;
  }
  void kill(const std::string& name, const KillOptions& options) override { next().killTopology(name, options); }
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override {
    return submit_(name, conf, topology, options);
  }

  Nimbus* next_;
  Submit submit_;
};

void runBody(const ProgramBody& body, const std::vector<std::string>& args, Nimbus* next,
             Intercepting::Submit submit) {
  Intercepting nimbus(next, std::move(submit));
  const ProgramNimbus current(nimbus);
  body(args);
}

[[noreturn]] void exitWorker(WorkerPipe& pipe, int status) {
  std::cout.flush();
  pipe.flush();
  ::_exit(status);
}

/// Runs the body again as far as its submission of the worker's topology, and serves one task of that.
[[noreturn]] void serveInWorker(const ProgramBody& body) {
  WorkerPipe pipe;
  try {
    const Value handshake = pipe.receive().value_or(ValueMap());
    writeTextFile(text::cat(handshake["pidDir"].asString(), "/", ::getpid()), "");
    pipe.send(ValueMap{{"pid", ::getpid()}});
    pipe.flush();
    pipe.forwardPrints();

    std::ifstream file(std::string(launch::kOrdersPath), std::ios::binary);
    const Value orders = parseCbor(Bytes(std::istreambuf_iterator<char>(file), {}));
    std::vector<std::string> args;
    for (const Value& arg : orders["args"].asList()) args.emplace_back(arg.asString());
    std::error_code missing;
    std::filesystem::current_path(orders["folder"].asString(), missing);

    const Config conf(handshake["conf"].asMap());
    TopologyLayout::TaskNumbers numbers;
    for (const auto& [task, component] : handshake["context"]["task->component"].asMap())
      numbers[std::string(component.asString())].push_back(std::stoi(task));
    for (auto& entry : numbers) std::ranges::sort(entry.second);
    runBody(body, args, nullptr,
            [&](const std::string& name, const Config&, const StormTopology& topology,
                const SubmitOptions&) -> std::string {
              if (conf.get(keys::kName) != Value(name)) return name;
              const TopologyLayout layout(std::string(conf.get("storm.id", name).asString()), topology,
                                          keys::defaults().putAll(conf), numbers);
              serveTask(pipe, layout, static_cast<int>(handshake["context"]["taskid"].asLong()));
              exitWorker(pipe, 0);
            });
    throw Error(text::cat("in the worker, the program did not submit ", conf.get(keys::kName).toString(),
                          " again: its body must do the same each time"));
  } catch (...) {
    pipe.reportError(messageOf(std::current_exception()));
  }
  exitWorker(pipe, 1);
}

std::optional<int> serveIfInWorker(const ProgramBody& body) {
  if (std::getenv(launch::kWorkerVariable) == nullptr) return std::nullopt;
  ::unsetenv(launch::kWorkerVariable);
  serveInWorker(body);
}

void printList(Nimbus& nimbus) {
  std::vector<std::vector<std::string>> rows{{"name", "id", "status", "workers", "executors", "tasks", "uptime s"}};
  for (const TopologySummary& one : nimbus.getClusterInfo().topologies) {
    rows.push_back({one.name, one.id, std::string(toString(one.status)), text::cat(one.numWorkers),
                    text::cat(one.numExecutors), text::cat(one.numTasks),
                    text::cat(one.uptime / std::chrono::seconds(1))});
  }
  std::cout << text::table(rows);
}

void printInfo(const TopologyInfo& info) {
  std::cout << statsTable(info);
  for (const WorkerInfo& worker : info.workers) std::cout << "worker " << worker.id << '\n';
  for (const TaskInfo& task : info.tasks) {
    for (const ErrorInfo& error : task.errors)
      std::cout << "error in " << text::quote(task.component) << ": "
                << error.message.substr(0, error.message.find('\n')) << '\n';
  }
}

void runOnStorm(const CommandLine& line, const ConfigLayers& layers, const ProgramBody& body) {
  const std::unique_ptr<Nimbus> nimbus = connect(line.nimbus.value_or(""), layers, line.rest);
  switch (line.verb) {
    case CommandLine::Verb::List: return printList(*nimbus);
    case CommandLine::Verb::Info: return printInfo(nimbus->getTopologyInfo(line.topology));
    case CommandLine::Verb::Activate: return nimbus->activate(line.topology);
    case CommandLine::Verb::Deactivate: return nimbus->deactivate(line.topology);
    case CommandLine::Verb::Rebalance: return nimbus->rebalance(line.topology, line.rebalance);
    case CommandLine::Verb::Kill: return nimbus->killTopology(line.topology, {line.rebalance.wait_secs});
    case CommandLine::Verb::None: break;
  }
  std::mutex oneAtATime;
  runBody(body, line.rest, line.validate ? nullptr : nimbus.get(),
          [&](const std::string& name, const Config& conf, const StormTopology& topology, SubmitOptions options) {
            const std::scoped_lock lock(oneAtATime);
            if (!line.dotFile.empty()) writeTextFile(line.dotFile, toDot(name, topology));
            if (line.validate) {
              admitForStorm(name, layers.merge(topology.conf, conf), topology);
              std::cout << "topology " << text::quote(name) << " is valid for Apache Storm\n";
              return name + "-0-0";
            }
            if (!options.progress) options.progress = showProgress;
            std::string id = nimbus->submitTopology(name, conf, topology, options);
            std::cout << id << '\n' << std::flush;
            return id;
          });
}

}  // namespace
}  // namespace teacup::storm

extern "C" const teacup::StormExtension* teacup::teacupStormExtension() {
  static constexpr StormExtension kExtension{storm::serveIfInWorker, storm::runOnStorm};
  return &kExtension;
}
