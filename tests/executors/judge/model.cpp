#include "tests/executors/judge/model.hpp"

#include <teacup/text.hpp>

#include <deque>
#include <numeric>
#include <set>

namespace teacup::tests::judge {
namespace {

using Kind = Grouping::Kind;

std::uint32_t javaHashOf(const Value& value) {
  if (value.is(Value::Type::Long)) {
    const auto bits = static_cast<std::uint64_t>(value.asLong());
    return static_cast<std::uint32_t>(bits >> 32) ^ static_cast<std::uint32_t>(bits);
  }
  std::u16string units;
  for (std::string_view rest = value.asString(); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("é😀")) {
      units += u"é😀";
      rest.remove_prefix(5);
    } else {
      units += static_cast<char16_t>(rest[0]);
    }
  }
  return std::accumulate(units.begin(), units.end(), 0U,
                         [](std::uint32_t hash, char16_t unit) { return hash * 31 + unit; });
}

bool leavesTaskOpen(Kind kind) {
  return kind != Kind::Fields && kind != Kind::Global && kind != Kind::All && kind != Kind::Direct &&
         kind != Kind::Custom;
}

std::vector<int> taskIndicesFor(const Plan& plan, const ComponentPlan& bolt, const InputPlan& input,
                                const Emission& emission, const Values& values) {
  if (leavesTaskOpen(input.kind)) return {-1};
  if (input.kind == Kind::Global) return {0};
  if (input.kind == Kind::Custom) return customChoice(emission.id, bolt.tasks);
  if (input.kind == Kind::Direct) {
    const auto [addressee, index] = plan.addresseeOf(plan.components[input.source], emission);
    return addressee == &bolt ? std::vector{index} : std::vector<int>();
  }
  if (input.kind == Kind::Fields) {
    std::uint32_t hash = 1;
    for (const std::size_t place : input.key) hash = hash * 31 + javaHashOf(values[place]);
    return {(static_cast<std::int32_t>(hash) % bolt.tasks + bolt.tasks) % bolt.tasks};
  }
  std::vector<int> all(static_cast<std::size_t>(bolt.tasks));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class Verdicts {
 public:
  Verdicts(const Plan& plan, const Logs& logs) : plan_(plan), logs_(logs.byTask) {}

  /// Between two tasks, what was sent arrives once and in order, where the emit said that it would.
  void matchSentWithReceived() {
    std::map<std::pair<int, int>, std::deque<std::size_t>> underWay;
    forEachTask([&](int task, const TaskLog& log) {
      for (std::size_t i = 0; i < log.sent.size(); ++i) {
        for (const int receiver : log.sent[i].receivers) underWay[{task, receiver}].push_back(i);
      }
    });
    forEachTask([&](int task, const TaskLog& log) {
      for (const TaskLog::Received& got : log.received) {
        std::deque<std::size_t>& line = underWay[{got.sourceTask, task}];
        require(!line.empty(), "task ", task, " got a tuple that was not sent to it");
        const TaskLog::Sent& sent = logOf(got.sourceTask).sent[line.front()];
        require(sent.stream == got.stream && sent.values == got.values, "task ", task,
                " got another tuple than was next from task ", got.sourceTask);
        origins_[task].push_back({got.sourceTask, line.front()});
        line.pop_front();
      }
    });
    for (const auto& [ends, line] : underWay)
      require(line.empty(), "a tuple from task ", ends.first, " never reached task ", ends.second);
  }

  void compareInputs(const std::vector<Arrival>& expected) const {
    std::vector<Arrival> actual;
    forEachTask([&](int /*task*/, const TaskLog& log) {
      for (const TaskLog::Received& got : log.received) {
        const int index = leavesTaskOpen(inputOf(log, got).kind) ? -1 : log.index;
        actual.push_back({log.component->id, index, logOf(got.sourceTask).component->id, got.stream, got.values});
      }
    });
    std::sort(actual.begin(), actual.end());
    require(actual.size() == expected.size(), actual.size(), " tuples arrived, and the model has ",
            expected.size());
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    if (got == actual.end()) return;
    require(false, "task index ", got->taskIndex, " of ", got->bolt, " got ", got->values.toString(80),
            ", where the model has index ", wanted->taskIndex, " of ", wanted->bolt, " get ",
            wanted->values.toString(80));
  }

  /// What the groupings that leave the task open promise all the same.
  void checkOpenGroupings() const {
    std::map<std::pair<const InputPlan*, int>, std::map<int, int>> shuffled;
    std::map<std::pair<const InputPlan*, Values>, std::set<int>> tasksOfKey;
    forEachTask([&](int task, const TaskLog& log) {
      for (const TaskLog::Received& got : log.received) {
        const InputPlan& input = inputOf(log, got);
        if (input.kind == Kind::Shuffle) ++shuffled[{&input, got.sourceTask}][task];
        Values key;
        for (const std::size_t place : input.key) key.push_back(got.values[place]);
        if (input.kind == Kind::PartialKey) tasksOfKey[{&input, key}].insert(task);
        const std::vector<int>& near = logOf(got.sourceTask).workerTasks;
        const bool hasNearTask =
            std::ranges::any_of(near, [&](int other) { return logOf(other).component == log.component; });
        if (input.kind == Kind::LocalOrShuffle && hasNearTask)
          require(std::ranges::count(near, task) == 1, "localOrShuffle left its worker");
      }
    });
    for (const auto& entry : tasksOfKey) require(entry.second.size() <= 2, "a partial key went to three tasks");
    for (const auto& [sender, counts] : shuffled) {
      const auto [least, most] =
          std::ranges::minmax_element(counts, {}, [](const auto& count) { return count.second; });
      const bool reachedAll = std::cmp_equal(counts.size(), logOf(most->first).component->tasks);
      require(most->second - (reachedAll ? least->second : 0) <= 1, "the shuffle of task ", sender.second,
              " is uneven");
    }
  }

  /// A tree is acked once all its tuples have been, and fails when one fails, and times out if one was only
  /// forgotten.
  void checkFates() {
    struct Fate {
      bool acked = true, hasFailedTuple = false;
      std::uint64_t lastAnswerAt = 0;
    };
    std::map<Emit, Fate> fates;
    const bool hasAckers = plan_.conf.get(keys::kAckers) != Value(0);
    forEachTask([&](int task, const TaskLog& log) {
      for (std::size_t i = 0; hasAckers && i < log.received.size(); ++i) {
        for (const Emit& root : rootsOf(origins_[task][i])) {
          fates[root].acked &= log.received[i].answeredAt != 0 && !log.received[i].failed;
          fates[root].hasFailedTuple |= log.received[i].failed;
          fates[root].lastAnswerAt = std::max(fates[root].lastAnswerAt, log.received[i].answeredAt);
        }
      }
    });
    forEachTask([&](int task, const TaskLog& log) {
      std::set<std::size_t> answered;
      for (const TaskLog::Answer& answer : log.answers) {
        const Fate& fate = fates[{task, answer.messageId}];
        const std::string tree = text::cat("message ", answer.messageId, " of task ", task);
        require(log.sent.at(answer.messageId).rootsTree && answered.insert(answer.messageId).second, tree,
                " was answered once too often");
        require(answer.acked == fate.acked, tree,
                fate.acked ? " failed for no reason" : " was acked, but should have failed");
        require(answer.timedOut == (!fate.acked && !fate.hasFailedTuple), tree,
                answer.timedOut ? " timed out" : " did not wait for its timeout");
        require(!answer.acked || answer.at > fate.lastAnswerAt, tree, " was acked before its last tuple");
      }
      require(std::ssize(answered) == std::ranges::count_if(log.sent, &TaskLog::Sent::rootsTree),
              "a message of task ", task, " had no answer");
    });
  }

  void compareCounts(const TopologyInfo& info) const {
    forEachTask([&](int task, const TaskLog& log) {
      std::uint64_t transferred = 0, acked = 0, failed = 0;
      for (const TaskLog::Sent& sent : log.sent) transferred += sent.receivers.size();
      for (const TaskLog::Answer& answer : log.answers) ++(answer.acked ? acked : failed);
      for (const TaskLog::Received& got : log.received)
        (got.failed ? failed : acked) += got.answeredAt != 0 ? 1 : 0;
      const TaskInfo& counted = info.tasks.at(static_cast<std::size_t>(task - 1));
      require(counted.executed == log.received.size() && counted.emitted == log.sent.size() &&
                  counted.transferred == transferred && counted.queued == 0 && counted.pending == 0,
              "the counts of task ", task, " are wrong");
      // Completion does not wait for the deferred answers to tuples outside a pending tree.
      require(log.component->style == Style::Deferring || (counted.acked == acked && counted.failed == failed),
              "task ", task, " has miscounted its answers");
    });
  }

 private:
  /// A task, and a place in what it sent.
  using Emit = std::pair<int, std::size_t>;

  template <class... Parts>
  static void require(bool holds, const Parts&... otherwise) {
    if (!holds) throw std::logic_error(text::cat(otherwise...));
  }
  const TaskLog& logOf(int task) const { return logs_.at(static_cast<std::size_t>(task)); }
  void forEachTask(const std::function<void(int, const TaskLog&)>& visit) const {
    for (int task = 0; task < std::ssize(logs_); ++task) {
      if (logOf(task).component != nullptr) visit(task, logOf(task));
    }
  }
  const InputPlan& inputOf(const TaskLog& log, const TaskLog::Received& got) const {
    for (const InputPlan& input : log.component->inputs) {
      const ComponentPlan& source = plan_.components[input.source];
      if (&source == logOf(got.sourceTask).component && source.streams[input.stream].name == got.stream)
        return input;
    }
    throw std::logic_error(log.component->id + " got a tuple of a stream that it does not subscribe to");
  }
  const std::set<Emit>& rootsOf(const Emit& emit) {
    if (const auto known = roots_.find(emit); known != roots_.end()) return known->second;
    const TaskLog::Sent& sent = logOf(emit.first).sent[emit.second];
    std::set<Emit> roots;
    if (sent.rootsTree) roots.insert(emit);
    for (const std::size_t anchor : sent.anchors) roots.merge(std::set(rootsOf(origins_[emit.first][anchor])));
    return roots_[emit] = std::move(roots);
  }

  const Plan& plan_;
  const std::vector<TaskLog>& logs_;
  /// By task, the emit behind each tuple that it received.
  std::map<int, std::vector<Emit>> origins_;
  std::map<Emit, std::set<Emit>> roots_;
};

}  // namespace

std::vector<Arrival> arrivalsOf(const Plan& plan, std::size_t most) {
  std::deque<std::pair<std::size_t, Emission>> emitted;
  for (std::size_t spout = 0; plan.components[spout].isSpout(); ++spout) {
    for (int task = 0; task < plan.components[spout].tasks; ++task) {
      for (int n = 0; n < plan.components[spout].tuples; ++n)
        emitted.emplace_back(spout, plan.components[spout].spoutTuple(task, n));
    }
  }
  std::vector<Arrival> arrivals;
  for (; !emitted.empty(); emitted.pop_front()) {
    if (arrivals.size() > most) return {};
    const auto [sender, emission] = emitted.front();
    const StreamPlan& stream = plan.components[sender].streams[emission.stream];
    const Values values = stream.valuesOf(emission.id);
    for (std::size_t receiver = 0; receiver < plan.components.size(); ++receiver) {
      const ComponentPlan& bolt = plan.components[receiver];
      for (const InputPlan& input : bolt.inputs) {
        if (input.source != sender || input.stream != emission.stream) continue;
        for (const int index : taskIndicesFor(plan, bolt, input, emission, values)) {
          arrivals.push_back({bolt.id, index, plan.components[sender].id, stream.name, values});
          for (const Emission& next : bolt.emissionsFor(emission.id)) emitted.emplace_back(receiver, next);
        }
      }
    }
  }
  std::sort(arrivals.begin(), arrivals.end());
  return arrivals;
}

std::string findFault(const Plan& plan, const std::vector<Arrival>& expected, const Logs& logs,
                      const TopologyInfo& info) try {
  Verdicts verdicts(plan, logs);
  verdicts.matchSentWithReceived();
  verdicts.compareInputs(expected);
  verdicts.checkOpenGroupings();
  verdicts.checkFates();
  verdicts.compareCounts(info);
  return "";
} catch (const std::logic_error& fault) {
  return fault.what();
}

}  // namespace teacup::tests::judge
