#include "order_search.hpp"

#include <algorithm>
#include <tuple>

namespace teacup::testkit {

std::size_t OrderSearch::chooseMove(std::span<const Move> moves) {
  run_.heldBack |= std::ranges::any_of(moves, &Move::heldBack);
  for (const Move& move : moves) {
    if (move.waitsInCall) waiters_.insert(move.task);
  }
  const auto placeOf = [&](auto found) { return static_cast<std::size_t>(found - moves.begin()); };
  if (!run_.redundant) noteArrivals(moves);
  const auto routine =
      std::ranges::find_if(moves, [this](const Move& move) { return move.possible && isRoutine(move); });
  if (routine != moves.end()) {
    run_.lastMover = routine->task;
    return placeOf(routine);
  }
  while (!run_.redundant) {
    const std::vector<std::size_t> alternatives = nextAlternatives(moves);
    if (alternatives.empty()) {
      run_.redundant = true;
      break;
    }
    const int task = moves[alternatives.front()].task;
    std::set<Key>& asleep = run_.tasks[task].asleep;
    std::set<Key> offered = asleep;
    for (const std::size_t place : alternatives) offered.insert(keyOf(moves[place]));
    const std::size_t chosen = decide(alternatives.size());
    if (run_.diverged) break;
    if (chosen == alternatives.size()) {
      asleep = std::move(offered);
      continue;
    }
    run_.decisions[task].push_back({run_.depth, std::move(offered)});
    make(moves[alternatives[chosen]]);
    return alternatives[chosen];
  }
  return placeOf(std::ranges::find_if(moves, &Move::possible));
}

std::size_t OrderSearch::choose(std::size_t count) { return run_.redundant ? 0 : decide(count); }

// A cause that is put too early only costs a run that waits in vain.
void OrderSearch::noteArrivals(std::span<const Move> moves) {
  std::set<std::pair<int, Key>> present;
  for (const Move& move : moves) {
    if (isRoutine(move)) continue;
    present.emplace(move.task, keyOf(move));
    std::deque<Clock>& causes = run_.tasks[move.task].causes[keyOf(move)];
    while (causes.size() > move.waiting) causes.pop_back();
    while (causes.size() < move.waiting) {
      causes.push_back(run_.tasks[move.sender != 0 ? move.sender : run_.lastMover].clock);
      noteRaces(move, causes.back());
    }
  }
  for (auto& [id, task] : run_.tasks) {
    std::erase_if(task.causes, [&, task = id](const auto& entry) {
      return !present.contains({task, entry.first});
    });
  }
}

void OrderSearch::noteRaces(const Move& arrived, const Clock& cause) {
  const auto known = cause.find(arrived.task);
  const std::vector<MadeDecision>& made = run_.decisions[arrived.task];
  for (auto at = made.rbegin(); at != made.rend() && (known == cause.end() || at->place > known->second); ++at) {
    path_[at->place - 1].mayWait |= !at->offered.contains(keyOf(arrived));
  }
}

std::vector<std::size_t> OrderSearch::nextAlternatives(std::span<const Move> moves) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < moves.size(); ++place) {
    const Move& move = moves[place];
    if (!move.possible || run_.tasks[move.task].asleep.contains(keyOf(move))) continue;
    if (!places.empty() && move.depth < moves[places.front()].depth) places.clear();
    if (places.empty() || move.task == moves[places.front()].task) places.push_back(place);
  }
  return places;
}

std::size_t OrderSearch::decide(std::size_t alternatives) {
  if (run_.depth == path_.size()) path_.push_back({alternatives});
  const Decision& decision = path_[run_.depth];
  ++run_.depth;
  if (decision.alternatives == alternatives) return decision.chosen;
  run_.diverged = true;
  run_.redundant = true;
  return 0;
}

void OrderSearch::make(const Move& move) {
  run_.lastMover = move.task;
  TaskState& task = run_.tasks[move.task];
  std::deque<Clock>& causes = task.causes[keyOf(move)];
  if (move.sender != 0) {
    for (const auto& [other, place] : causes.front()) task.clock[other] = std::max(task.clock[other], place);
  }
  causes.pop_front();
  task.clock[move.task] = run_.depth;
  task.asleep.clear();
}

bool OrderSearch::advance() {
  run_ = {};
  while (!path_.empty()) {
    Decision& last = path_.back();
    ++last.chosen;
    if (last.chosen != last.branches()) return true;
    path_.pop_back();
  }
  return false;
}

double OrderSearch::progress() const {
  double done = 0;
  double share = 1;
  for (const Decision& decision : path_) {
    share /= static_cast<double>(decision.branches());
    done += share * static_cast<double>(decision.chosen);
  }
  return done;
}

}  // namespace teacup::testkit
