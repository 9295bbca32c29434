#include "tests/topology/judge/job.hpp"

namespace teacup::tests::time_judge {

Job Job::generate(Random& random, bool simulated, bool exactlyOnce) {
  const auto below = [&](std::int64_t bound) {
    return static_cast<std::int64_t>(random.below(static_cast<std::size_t>(bound)));
  };
  const auto upTo = [&](int most) { return 1 + static_cast<int>(below(most)); };
  const auto oneIn = [&](int count) { return below(count) == 0; };
  Job job;
  job.exactlyOnce = exactlyOnce;
  job.trouble = static_cast<Trouble>(below(3));
  if (!simulated && (job.trouble == Trouble::Faults || !exactlyOnce))
    job.trouble = exactlyOnce ? Trouble::Operations : Trouble::None;
  job.statefulSpouts = exactlyOnce || oneIn(3);
  job.spoutsSleep = oneIn(3);
  for (std::int64_t left = below(4); left > 0; --left) {
    const auto kind = static_cast<Hop::Kind>(below(4));
    job.hops.push_back({kind, upTo(3), oneIn(2)});
  }
  if (!job.hops.empty()) {
    job.timeHop = random.below(job.hops.size());
    job.derived = oneIn(2);
    job.scale = oneIn(2) ? 1000 : 1;
  }
  const std::int64_t lag = below(6);
  job.lag = lag * job.scale;
  job.length = upTo(12) * job.scale;
  job.slide = oneIn(2) ? job.length : upTo(8) * job.scale;
  job.sessions = oneIn(4);
  job.keyed = oneIn(2);
  job.aggregates = oneIn(2);
  job.windowTasks = job.keyed ? upTo(3) : 1;
  job.watermarkInterval = simulated ? (oneIn(2) ? 1000ms : 200ms) : 1ms;

  const Duration beat = simulated ? Duration(60ms) : 100us;
  std::int64_t nextId = 0;
  job.sources.resize(static_cast<std::size_t>(upTo(2)));
  for (auto& tasks : job.sources) {
    tasks.resize(static_cast<std::size_t>(upTo(3)));
    for (std::vector<Event>& events : tasks) {
      std::array<std::int64_t, 2> fronts = {below(60) - 20, below(60) - 20};
      const bool twoStreams = oneIn(4);
      const int slowness = upTo(4);
      for (std::int64_t left = oneIn(8) ? 0 : upTo(25); left > 0; --left) {
        const bool side = twoStreams && left % 2 == 0, rests = simulated && oneIn(80);
        std::int64_t& front = fronts.at(side ? 1 : 0);
        front += oneIn(10) ? below(30) : below(4);
        job.hasQuietSource |= rests;
        events.push_back({nextId++, below(3), (front - below(lag + 1)) * job.scale,
                          rests ? 9s : beat * below(slowness + 1), side});
      }
    }
  }
  return job;
}

std::vector<Event> Job::events() const {
  std::vector<Event> all;
  for (const auto& tasks : sources) {
    for (const std::vector<Event>& own : tasks) all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::string Job::describe() const {
  std::string hopKinds;
  for (const Hop& hop : hops) hopKinds += text::cat(" ", static_cast<int>(hop.kind), "x", hop.tasks);
  return text::cat(events().size(), " events, hops", hopKinds, "; length ", length, ", slide ", slide, ", lag ",
                   lag, sessions ? ", sessions" : "", keyed ? ", keyed" : "", aggregates ? ", aggregated" : "",
                   statefulSpouts ? ", stateful spouts" : "", spoutsSleep ? ", sleeping" : "",
                   hasQuietSource ? ", quiet" : "", ", trouble ", static_cast<int>(trouble));
}

Contents expectedWindows(const Job& job) {
  std::map<Value, std::multimap<std::int64_t, std::int64_t>> byKey;
  for (const Event& event : job.events())
    byKey[job.keyed ? Value(event.key) : Value()].emplace(event.time, event.id);
  Contents windows;
  for (const auto& [key, events] : byKey) {
    std::int64_t sessionEnd = INT64_MAX, next = INT64_MAX;
    for (auto event = events.rbegin(); event != events.rend(); next = event++->first) {
      const auto [time, id] = *event;
      if (time + job.length < next) sessionEnd = time + job.length;
      if (job.sessions) windows[{key, sessionEnd}].insert(id);
      for (std::int64_t end = time; !job.sessions && end < time + job.length; end += job.scale) {
        if (end % job.slide == 0) windows[{key, end}].insert(id);
      }
    }
  }
  return windows;
}

}  // namespace teacup::tests::time_judge
