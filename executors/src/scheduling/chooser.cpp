#include "scheduling/chooser.hpp"

#include <algorithm>

namespace teacup {
namespace {

constexpr std::size_t kMostChoices = 1'000'000;
/// These keep a replay file below the limit on its size.
constexpr std::size_t kMostSteps = 750'000;
constexpr std::size_t kMostNamedStrikes = 10'000;

}  // namespace

Chooser::Chooser(const Simulation& simulation)
    : guide_(simulation.guide),
      byPriority_(simulation.strategy == Simulation::Strategy::Pct && !simulation.replay),
      choices_(Random(simulation.seed).next()),
      faults_(Random(~simulation.seed).next()) {
  if (simulation.replay && simulation.replay->isFollowedByName) {
    named_.emplace(*simulation.replay);
  } else if (simulation.replay) {
    numbered_ = Schedule{simulation.replay->choices, simulation.replay->strikes};
  }
  for (int i = 1; byPriority_ && i < simulation.depth; ++i) {
    changePoints_.push_back(choices_.below(simulation.horizon));
  }
}

std::uint32_t Chooser::numberOf(const std::string& name) {
  const auto [entry, isNew] = numbers_.try_emplace(name, recorded_.names.size());
  if (isNew) {
    recorded_.names.push_back(name);
    if (named_) named_->addName(name);
  }
  return entry->second;
}

std::int64_t Chooser::initialPriority() {
  return byPriority_ ? static_cast<std::int64_t>(choices_.next() >> 1) : 0;
}

void Chooser::recordChoice(std::size_t choice, std::size_t count) {
  if (count > 1 && recorded_.choices.size() < kMostChoices) {
    recorded_.choices.push_back(static_cast<std::uint32_t>(choice));
  }
}

void Chooser::recordStep(const Step& step) {
  if (recorded_.steps.size() < kMostSteps) recorded_.steps.push_back(step);
}

std::size_t Chooser::chooseByNumber(std::size_t count) {
  if (count == 1) return 0;
  if (guide_) return guide_->choose(count);
  if (!numbered_) return choices_.below(count);
  if (nextReplayed_ == numbered_->choices.size()) return 0;
  const std::uint32_t choice = numbered_->choices[nextReplayed_];
  ++nextReplayed_;
  return choice % count;
}

std::size_t Chooser::choose(std::size_t count, const ScheduleFollower::Describe& describe) {
  const std::size_t choice = named_ ? named_->take(count, describe) : chooseByNumber(count);
  recordChoice(choice, count);
  recordStep(describe(choice));
  return choice;
}

std::size_t Chooser::chooseByPriority(const std::vector<Contender*>& ready) {
  const auto highest = std::ranges::max_element(ready, {}, &Contender::priority);
  // The top priority also drops now and then in a long run, where an endless task would starve the others for good.
  constexpr std::uint64_t kFairnessSteps = 10'000;
  if (std::ranges::count(changePoints_, step_) != 0 || step_ % kFairnessSteps == kFairnessSteps - 1) {
    --lowest_;
    (*highest)->priority = lowest_;
  }
  ++step_;
  return static_cast<std::size_t>(highest - ready.begin());
}

std::size_t Chooser::chooseExecutor(const std::vector<Contender*>& ready) {
  std::size_t choice = 0;
  if (named_) {
    const auto nextPlace = [this](const Contender* executor) { return named_->nextPlaceOf(executor->name); };
    choice = static_cast<std::size_t>(std::ranges::min_element(ready, {}, nextPlace) - ready.begin());
  } else {
    choice = byPriority_ ? chooseByPriority(ready) : chooseByNumber(ready.size());
  }
  recordChoice(choice, ready.size());
  return choice;
}

// A move is three decisions in one: the task, its kind of work, and the sender. The task's turn records them.
std::size_t Chooser::followToMove(std::span<const Move> moves, std::vector<std::size_t> possible) const {
  const auto keepThoseLike = [&](std::size_t chosen, auto Move::*member) {
    std::erase_if(possible, [&](std::size_t place) { return moves[place].*member != moves[chosen].*member; });
  };
  const auto nextPlace = [&](std::size_t place) { return named_->nextPlaceOf(moves[place].taskName); };
  keepThoseLike(std::ranges::min(possible, {}, nextPlace), &Move::taskName);

  const auto describeWork = [&](std::size_t alternative) {
    const Move& move = moves[possible[alternative]];
    return Step{move.taskName, move.event};
  };
  keepThoseLike(possible[named_->peek(possible.size(), describeWork)], &Move::work);

  const auto describeSender = [&](std::size_t alternative) {
    const Move& move = moves[possible[alternative]];
    return Step{move.taskName, Schedule::Event::From, move.senderName};
  };
  return possible[named_->peek(possible.size(), describeSender)];
}

std::size_t Chooser::chooseMove(std::span<const Move> moves) {
  std::vector<std::size_t> possible;
  for (std::size_t place = 0; place < moves.size(); ++place) {
    if (moves[place].possible) possible.push_back(place);
  }
  if (possible.empty()) {
    if (guide_) guide_->onIdle();
    return moves.size();
  }
  std::size_t place = 0;
  if (guide_) {
    place = guide_->chooseMove(moves);
  } else {
    place = named_ ? followToMove(moves, possible) : possible[chooseByNumber(possible.size())];
  }
  recordChoice(static_cast<std::size_t>(std::ranges::find(possible, place) - possible.begin()), possible.size());
  return place;
}

void Chooser::noteTurn(const Contender& executor) {
  if (named_) named_->takeTurn(executor.name);
  recordStep({executor.name, Schedule::Event::Turn});
}

Schedule::Strike Chooser::strikeAt(const Occasion& occasion, std::uint32_t number) const {
  return {occasion.fault, recorded_.names[occasion.task],
          occasion.receiver ? recorded_.names[*occasion.receiver] : "", std::string(occasion.stream), number};
}

bool Chooser::strikes(const Occasion& occasion, double probability) {
  if (faultsPaused_) return false;
  const std::uint32_t number = occasions_;
  ++occasions_;
  const Place place{occasion.fault, occasion.task, occasion.receiver, std::string(occasion.stream)};
  std::uint32_t& occasionsAtPlace = occasionsByPlace_[place];
  const std::uint32_t numberAtPlace = occasionsAtPlace;
  ++occasionsAtPlace;
  bool struck = false;
  if (named_) {
    struck = named_->has(strikeAt(occasion, numberAtPlace));
  } else if (numbered_) {
    struck = std::ranges::binary_search(numbered_->strikes, number);
  } else {
    struck = faults_.fraction() < probability;
  }
  if (!struck) return false;
  if (recorded_.strikes.size() < kMostChoices) recorded_.strikes.push_back(number);
  if (recorded_.namedStrikes.size() < kMostNamedStrikes) {
    recorded_.namedStrikes.push_back(strikeAt(occasion, numberAtPlace));
  }
  return true;
}

}  // namespace teacup
