#include "life_variations.hpp"

#include <teacup/text.hpp>

#include "event_time/markers.hpp"
#include "event_time/marks.hpp"
#include "state/guarantee.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {
namespace {

template <class Item>
const Item& anyOf(const std::vector<Item>& items, Random& random) {
  return items[random.below(items.size())];
}

/// Returns a place with a record before it, and one after it if there is one.
Life::iterator placeBetweenRecords(Life& life, Random& random) {
  return life.begin() +
         static_cast<std::ptrdiff_t>(life.size() < 2 ? life.size() : 1 + random.below(life.size() - 1));
}

/// Returns a clause on what makes the job go by the clock, or "".
std::string whyItGoesByTheClock(const Job& job, const std::vector<TaskInfo>& plain) {
  for (const TaskInfo& task : plain) {
    const auto bolt = job.topology().bolts.find(task.component);
    if (bolt == job.topology().bolts.end() || isSystemId(task.component)) continue;
    const std::string name = text::quote(task.component);
    if (Job::hasWindowsOnTheClock(bolt->first, bolt->second.traits)) return name + " has windows on the clock";
    if (!bolt->second.common.json_conf.get(keys::kTickFrequency, job.conf().get(keys::kTickFrequency)).isNull()) {
      return name + " gets ticks";
    }
    if (task.timersSet != 0) return name + " sets timers on the clock";
  }
  return "";
}

bool takesAnyNumberOfTasks(const Job& job, const std::string& id, const ComponentSpec& bolt) {
  using Kind = Grouping::Kind;
  if (isSystemId(id) || bolt.traits.declaredAsSpout) return false;
  bool hasOnlyKeys = true;
  for (const auto& [input, grouping] : bolt.common.inputs) {
    if (isSystemId(input.streamId)) continue;
    if (grouping.kind == Kind::All || grouping.kind == Kind::Direct || grouping.kind == Kind::Custom) return false;
    hasOnlyKeys &= grouping.kind == Kind::Fields && !grouping.fields.empty();
  }
  const bool isPinned = !bolt.common.json_conf.get(keys::kTasks).isNull();
  return job.tasksOf(id) > 1 || (hasOnlyKeys && !isPinned);
}

}  // namespace

LifeVariations::LifeVariations(const Job& job, const std::vector<TaskInfo>& plain, const MockedSources& sources,
                               const ConsistencyOptions& options, bool upgrades)
    : upgrades_(upgrades) {
  planPauses(job, plain, options.varies.pace);
  planCuts(job, sources, options.varies.runs, options.underFaults);
  if (options.varies.tasks) planTasks(job);
}

// Pauses are measured in watermark intervals, so that a job with a short interval needs no more steps.
void LifeVariations::planPauses(const Job& job, const std::vector<TaskInfo>& plain, std::optional<bool> wanted) {
  using std::chrono::milliseconds;
  if (wanted == false) return;
  if (const std::string reason = whyItGoesByTheClock(job, plain); !wanted && !reason.empty()) {
    leftOut_.push_back("pauses, since " + reason);
    return;
  }
  const Duration interval = job.watermarkInterval();
  const Duration idleTimeout =
      std::min<Duration>(milliseconds(keys::setting(job.conf(), keys::kIdleTimeout).asLong()), 5 * interval);
  conf_.put(keys::kIdleTimeout, idleTimeout / milliseconds(1));
  pauses_ = {interval * 3 / 2, interval * 5 / 2, idleTimeout + interval * 5 / 2};
  // A bolt may keep a tuple until the next one comes, and that must not make its tree time out.
  if (!usesBarriers(job.conf())) {
    mostPausing_ =
        Duration(std::chrono::seconds(keys::setting(job.conf(), keys::kMessageTimeout).asLong())) * 2 / 3;
  }
}

void LifeVariations::planCuts(const Job& job, const MockedSources& sources, std::optional<bool> wanted,
                              bool underFaults) {
  const StormTopology& topology = job.topology();
  std::string obstacle;
  bool isFinite = true;
  for (const auto& [id, spec] : topology.spouts) {
    const auto mocked = sources.tuples.lower_bound({id, ""});
    if (isSystemId(id)) continue;
    if (mocked == sources.tuples.end() || mocked->first.componentId != id)
      obstacle = text::quote(id) + " is not mocked";
    isFinite &= hasFiniteInput(topology, id);
  }
  if (job.any([](const std::string&, const ComponentTraits& traits) { return traits.declaredAsSpout; })) {
    obstacle = "a batch spout is not mocked";
  }
  const bool hasBarriers = usesBarriers(job.conf());
  if (!hasBarriers && job.any(Job::isWindowed)) obstacle = "windows are not stored behind a spout with message ids";
  const auto hasEventTimers = [](const std::string&, const ComponentTraits& traits) {
    return traits.has<marks::HasKeyedTimers>() && traits.has<marks::OnEventTime>();
  };
  if (!hasBarriers && job.any(hasEventTimers)) obstacle = "the end of a run fires the job's timers early";
  if (!obstacle.empty() && upgrades_) throw Error("an upgrade cannot be checked, since " + obstacle);

  // The end of the input fires every window and every timer. Only a window of a time can make up for that later.
  const bool hasOtherWindowsOrTimers = job.any([](const std::string& id, const ComponentTraits& traits) {
    const auto* window = traits.find<marks::Windowed>();
    const bool countsTuples =
        window != nullptr && !(window->settings.length->isTime && window->settings.slide.isTime);
    return countsTuples || Job::hasWindowsOnTheClock(id, traits) || traits.has<marks::HasKeyedTimers>();
  });
  if (hasBarriers) cuts_.push_back(LifeStep::Kind::Restart);
  if (!hasBarriers || (!hasOtherWindowsOrTimers && (isFinite || !job.any(Job::isWindowed)))) {
    cuts_.push_back(LifeStep::Kind::NewRun);
  }

  if (!wanted.value_or(underFaults)) return;
  if (obstacle.empty() && !wanted && !hasBarriers && !job.any(Job::isStateful)) obstacle = "the job has no state";
  variesCuts_ = obstacle.empty();
  if (!variesCuts_) leftOut_.push_back("further runs and restarts, since " + obstacle);
}

void LifeVariations::planTasks(const Job& job) {
  for (const auto& [id, bolt] : job.topology().bolts) {
    if (!takesAnyNumberOfTasks(job, id, bolt)) continue;
    // A window without a key would come together from the windows of other tasks, which have fired already.
    const auto* window = bolt.traits.find<marks::Windowed>();
    scalable_.push_back({id, window == nullptr || window->isKeyed});
  }
}

void LifeVariations::vary(Life& life, Random& random) const {
  constexpr std::size_t kMostCuts = 2;
  if (!pauses_.empty() && random.fraction() < 0.5) addPauses(life, random);
  const std::size_t cuts = variesCuts_ && random.fraction() < 0.4 ? 1 + random.below(kMostCuts) : 0;
  for (std::size_t i = 0; i < cuts; ++i) {
    const LifeStep cut{anyOf(cuts_, random)};
    life.insert(placeBetweenRecords(life, random), cut);
  }
  if (upgrades_) {
    const LifeStep upgrade{.kind = cuts_.front(), .upgrades = true};
    life.insert(placeBetweenRecords(life, random), upgrade);
  }
  if (!scalable_.empty() && random.fraction() < 0.4) addTasks(life, random);
}

void LifeVariations::addPauses(Life& life, Random& random) const {
  constexpr std::size_t kMostPauses = 3;
  Duration total{};
  for (std::size_t left = 1 + random.below(kMostPauses); left > 0 && !life.empty(); --left) {
    const Duration pause = anyOf(pauses_, random);
    total += pause;
    if (total > mostPausing_) return;
    const auto next = life.begin() + static_cast<std::ptrdiff_t>(random.below(life.size()));
    const LifeStep step{LifeStep::Kind::Pause,
                        {next->source.componentId},
                        std::chrono::ceil<std::chrono::milliseconds>(pause).count()};
    life.insert(next, step);
  }
}

void LifeVariations::addTasks(Life& life, Random& random) const {
  constexpr std::size_t kMostTasks = 4;
  Life varied;
  const auto changeTasks = [&](bool isFirstRun) {
    const Scalable& chosen = anyOf(scalable_, random);
    if (!isFirstRun && !chosen.changesBetweenRuns) return;
    varied.push_back(
        {LifeStep::Kind::Tasks, {chosen.bolt}, static_cast<std::int64_t>(1 + random.below(kMostTasks))});
  };
  if (std::ranges::none_of(life, &LifeStep::endsRun) || random.below(2) == 0) changeTasks(true);
  for (LifeStep& step : life) {
    varied.push_back(std::move(step));
    if (varied.back().endsRun()) changeTasks(false);
  }
  life = std::move(varied);
}

}  // namespace teacup::testkit
