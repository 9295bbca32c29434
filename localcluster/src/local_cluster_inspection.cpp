// This file has what LocalCluster tells about its topologies. None of it waits for a controller.
#include <teacup/cluster/local_cluster.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "control/local_nimbus.hpp"
#include "control/submission.hpp"
#include "reports/reports.hpp"
#include "tracing/explanations.hpp"

namespace teacup {
namespace {

const Journal& journalOf(const std::string& name, const TopologyView& view) {
  if (!view.runtime) throw notAlive(name);
  const Journal* journal = view.runtime->journal();
  if (journal == nullptr) {
    throw Error(
        text::cat("topology ", text::quote(name), " keeps no explanations: set ", keys::kExplain, " to true"));
  }
  return *journal;
}

template <class Reader>
auto readHistory(const LocalNimbus& nimbus, const std::string& name, const Reader& reader) {
  return nimbus.find(name)->read([&](const TopologyView& view) { return journalOf(name, view).read(reader); });
}

}  // namespace

ClusterInfo LocalCluster::getClusterInfo() {
  ClusterInfo info{nimbus_->uptime(), nimbus_->supervisors().info(), {}};
  for (const auto& controller : nimbus_->controllers()) {
    info.topologies.push_back(
        controller->read([&](const TopologyView& view) { return summaryOf(controller->name(), view, now()); }));
  }
  return info;
}

TopologyInfo LocalCluster::getTopologyInfo(const std::string& nameOrId) {
  const std::shared_ptr<TopologyController> controller = nimbus_->find(nameOrId);
  return controller->read([&](const TopologyView& view) { return infoOf(controller->name(), view, now()); });
}

std::shared_ptr<const StormTopology> LocalCluster::getTopology(const std::string& name) {
  return nimbus_->find(name)->read([](const TopologyView& view) {
    return std::shared_ptr<const StormTopology>(view.code, &view.code->topology());
  });
}

std::string LocalCluster::explain(const std::string& name) {
  const std::shared_ptr<TopologyController> controller = nimbus_->find(name);
  return controller->read([&](const TopologyView& view) { return explanationOf(controller->name(), view); });
}

std::vector<std::string> LocalCluster::warnings(const std::string& name) {
  return nimbus_->find(name)->read([&](const TopologyView& view) { return journalOf(name, view).warnings(); });
}

std::vector<TraceEvent> LocalCluster::events(const std::string& name, std::size_t latest) {
  return findEvents(name, {.most = latest});
}

std::vector<TraceEvent> LocalCluster::findEvents(const std::string& name, const EventQuery& query) {
  return readHistory(*nimbus_, name, [&](const History& history) { return findEventsIn(history, query); });
}

std::vector<Values> LocalCluster::readTuples(const std::string& name, const std::string& component,
                                             std::string_view stream) {
  return readHistory(*nimbus_, name, [&](const History& history) {
    const ComponentLayout* found = history.layout.find(component);
    if (found == nullptr) {
      throw Error(text::cat("the topology has no component ", text::quote(component),
                            text::didYouMean(component, history.layout.topology().componentIds())));
    }
    found->outputIndex(stream);  // Throws if there is none.
    if (!history.tuples.empty() && history.tuples.front().id != 1) {
      throw Error(text::cat("topology ", text::quote(name), " has forgotten its first tuples, beyond ",
                            keys::kExplainLimit, " or 64 MiB: raise that limit, or use completeTopology"));
    }
    std::vector<Values> tuples;
    for (const TupleRecord& tuple : history.tuples) {
      if (tuple.component == component && tuple.stream == stream) tuples.push_back(tuple.values);
    }
    return tuples;
  });
}

std::vector<std::string> LocalCluster::pendingTimers(const std::string& name) {
  return readHistory(*nimbus_, name, [&](const History& history) { return pendingTimersOf(history, now()); });
}

TaskTurn LocalCluster::lastTurn(const std::string& name) {
  return readHistory(*nimbus_, name, [](const History& history) {
    TaskTurn turn = history.lastTurn;
    if (turn.number != 0) turn.text = text::cat(history.layout.label(turn.task), " ", turn.text);
    return turn;
  });
}

std::vector<TupleRecord> LocalCluster::queuedTuples(const std::string& name, int task, std::size_t most) {
  return readHistory(*nimbus_, name, [&](const History& history) {
    std::vector<TupleRecord> queued;
    for (const TupleRecord& tuple : history.tuples) {
      for (const TupleRecord::Delivery& delivery : tuple.deliveries) {
        if (delivery.task == task && delivery.state == TupleRecord::State::Queued && queued.size() < most) {
          queued.push_back(tuple);
        }
      }
    }
    return queued;
  });
}

std::vector<PendingTree> LocalCluster::pendingTrees(const std::string& name, std::size_t most) {
  return readHistory(*nimbus_, name, [&](const History& history) { return pendingTreesOf(history, most); });
}

std::vector<TupleRecord> LocalCluster::tupleTree(const std::string& name, std::uint64_t tuple, std::size_t most) {
  return readHistory(*nimbus_, name, [&](const History& history) { return treeAround(history, tuple, most); });
}

std::string LocalCluster::lineage(const std::string& name, std::uint64_t tuple) {
  return readHistory(*nimbus_, name, [&](const History& history) { return lineageOf(history, tuple); });
}

std::function<std::string(std::uint64_t)> LocalCluster::lineages(const std::string& name) {
  return nimbus_->find(name)->read([&](const TopologyView& view) {
    auto copy = journalOf(name, view).read([&](const History& history) {
      return std::make_shared<const History>(History{*view.code, history.tuples});
    });
    return std::function(
        [layout = view.code, copy = std::move(copy)](std::uint64_t tuple) { return lineageOf(*copy, tuple); });
  });
}

std::string LocalCluster::perfettoTrace(const std::string& name) {
  return nimbus_->find(name)->read([&](const TopologyView& view) {
    return journalOf(name, view).read([&](const History& history) {
      return perfettoTraceOf(history, view.assignment);
    });
  });
}

std::vector<ContentsTable> LocalCluster::taskContents(const std::string& name, int task,
                                                      const ContentsQuery& query) {
  if (nimbus_->scheduler().ownsCaller()) throw Error("a task cannot look into the tasks of its own cluster");
  const std::shared_ptr<TopologyController> controller = nimbus_->find(name);
  const auto taskIn = [&](const TopologyView& view) -> TaskControl& {
    if (!view.runtime) throw notAlive(name);
    if (task < 1 || task > view.code->taskCount()) throw Error(text::cat("the topology has no task ", task));
    return view.runtime->task(task);
  };
  if (isSimulated()) {
    const std::unique_lock still = nimbus_->simulator()->holdStill();
    return controller->read([&](const TopologyView& view) { return taskIn(view).contents(query); });
  }
  auto answer = controller->read([&](const TopologyView& view) { return taskIn(view).askForContents(query); });
  if (!answer.valid() || answer.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
    throw Error(
        text::cat("task ", task, " is in the middle of a long call, and can be read only between two calls"));
  }
  try {
    return answer.get();
  } catch (const std::future_error&) {
    throw notAlive(name);
  }
}

void LocalCluster::setSampling(bool on) { nimbus_->setSampling(on); }

std::vector<SampledTuple> LocalCluster::sampledTuples(const std::string& name, const std::string& component) {
  return nimbus_->find(name)->read([&](const TopologyView& view) {
    std::vector<SampledTuple> samples;
    const ComponentLayout* found = view.code->find(component);
    if (found == nullptr || !view.runtime) return samples;
    for (const int task : found->tasks) {
      for (TaskReport::Sample& sample : view.runtime->task(task).report().samples.items()) {
        samples.push_back(
            {task, {sample.origin->component, sample.origin->stream}, std::move(sample.values), sample.weight});
      }
    }
    return samples;
  });
}

}  // namespace teacup
