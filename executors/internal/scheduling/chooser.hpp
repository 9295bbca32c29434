#pragma once

#include <teacup/random.hpp>
#include <teacup/runtime/simulation.hpp>

#include <algorithm>

#include "scheduling/move.hpp"

namespace teacup {

/// Makes a simulation's decisions, from its seed or from a recorded schedule, and records them.
class Chooser {
 public:
  explicit Chooser(const Simulation& simulation)
      : replay_(simulation.replay),
        guide_(simulation.guide),
        byPriority_(simulation.strategy == Simulation::Strategy::Pct && !replay_),
        choices_(Random(simulation.seed).next()),
        faults_(Random(~simulation.seed).next()) {
    for (int i = 1; byPriority_ && i < simulation.depth; ++i)
      changePoints_.push_back(choices_.below(simulation.horizon));
  }

  std::size_t choose(std::size_t count) {
    if (count == 1) return 0;
    return record(guide_ ? guide_->choose(count) : replay_ ? replayed() % count : choices_.below(count));
  }

  /// The place of one that is possible, or `moves.size()`.
  std::size_t chooseMove(std::span<const Move> moves) {
    const auto possibleAmong = [&](std::size_t first) {
      return static_cast<std::size_t>(std::ranges::count_if(moves.first(first), &Move::possible));
    };
    const std::size_t count = possibleAmong(moves.size());
    if (guide_ && count == 0) guide_->onIdle();
    if (count == 0) return moves.size();
    std::size_t place = 0;
    if (guide_) {
      place = guide_->chooseMove(moves);
      if (count > 1) record(possibleAmong(place));
    } else {
      for (std::size_t skip = choose(count); !moves[place].possible || skip-- > 0;) ++place;
    }
    return place;
  }

  std::int64_t initialPriority() { return byPriority_ ? static_cast<std::int64_t>(choices_.next() >> 1) : 0; }

  /// Which of the ready fibers runs next.
  template <class Fiber>
  std::size_t chooseAmong(const std::vector<Fiber*>& ready) {
    if (!byPriority_) return choose(ready.size());
    const auto highest = std::ranges::max_element(ready, {}, &Fiber::priority);
    // Also now and then in a long run, where an endless task at the top would starve the others for good.
    constexpr std::uint64_t kFairnessSteps = 10'000;
    if (std::ranges::count(changePoints_, step_) != 0 || step_ % kFairnessSteps == kFairnessSteps - 1)
      (*highest)->priority = --lowest_;
    ++step_;
    return ready.size() == 1 ? 0 : record(static_cast<std::size_t>(highest - ready.begin()));
  }

  void pauseFaults(bool paused) { faultsPaused_ = paused; }
  bool strikes(double probability) {
    if (faultsPaused_) return false;
    const std::uint32_t occasion = occasions_++;
    const bool struck =
        replay_ ? std::ranges::binary_search(replay_->strikes, occasion) : faults_.fraction() < probability;
    if (struck && recorded_.strikes.size() < kLongestRecord) recorded_.strikes.push_back(occasion);
    return struck;
  }

  const Schedule& recorded() const { return recorded_; }

 private:
  static constexpr std::size_t kLongestRecord = 1'000'000;

  std::size_t replayed() { return nextReplayed_ < replay_->choices.size() ? replay_->choices[nextReplayed_++] : 0; }
  std::size_t record(std::size_t choice) {
    if (recorded_.choices.size() < kLongestRecord) recorded_.choices.push_back(static_cast<std::uint32_t>(choice));
    return choice;
  }

  std::optional<Schedule> replay_;
  std::shared_ptr<detail::Guide> guide_;
  bool byPriority_, faultsPaused_ = false;
  Random choices_;
  Random faults_;
  std::vector<std::uint64_t> changePoints_;
  std::uint64_t step_ = 0;
  std::int64_t lowest_ = 0;
  std::size_t nextReplayed_ = 0;
  std::uint32_t occasions_ = 0;
  Schedule recorded_;
};

}  // namespace teacup
