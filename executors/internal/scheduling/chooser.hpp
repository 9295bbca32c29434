#pragma once

#include <teacup/random.hpp>
#include <teacup/runtime/simulation.hpp>

#include <tuple>

#include "scheduling/move.hpp"
#include "scheduling/schedule_follower.hpp"

namespace teacup {

/// Makes a simulation's decisions, from its seed or from a recorded schedule, and records them.
class Chooser {
 public:
  using Step = Schedule::Step;

  /// An executor, as far as the choice of the next one is concerned.
  struct Contender {
    std::uint32_t name = 0;
    std::int64_t priority = 0;
  };
  /// A chance for one fault to strike. It has the fields of a Schedule::Strike, with numbers for the names.
  struct Occasion {
    std::uint32_t fault;
    std::uint32_t task;
    std::optional<std::uint32_t> receiver;
    std::string_view stream;
  };

  explicit Chooser(const Simulation& simulation);

  /// The same name always gets the same number.
  std::uint32_t numberOf(const std::string& name);
  std::int64_t initialPriority();

  /// Chooses one of the `count` things that a task could do.
  std::size_t choose(std::size_t count, const ScheduleFollower::Describe& describe);
  /// Chooses which of the executors that are ready runs next.
  std::size_t chooseExecutor(const std::vector<Contender*>& ready);
  /// Returns the place of a move that is possible, or `moves.size()` if there is none.
  std::size_t chooseMove(std::span<const Move> moves);
  /// Call it before each turn of an executor, however that was chosen.
  void noteTurn(const Contender& executor);

  void pauseFaults(bool paused) { faultsPaused_ = paused; }
  bool strikes(const Occasion& occasion, double probability);

  void noteUnrepeatable() { recorded_.repeats = false; }
  const Schedule& recorded() const { return recorded_; }

 private:
  using Place = std::tuple<std::uint32_t, std::uint32_t, std::optional<std::uint32_t>, std::string>;

  std::size_t chooseByNumber(std::size_t count);
  std::size_t chooseByPriority(const std::vector<Contender*>& ready);
  std::size_t followToMove(std::span<const Move> moves, std::vector<std::size_t> possible) const;
  Schedule::Strike strikeAt(const Occasion& occasion, std::uint32_t number) const;
  void recordChoice(std::size_t choice, std::size_t count);
  void recordStep(const Step& step);

  /// At most one of these two is set.
  std::optional<Schedule> numbered_;
  std::optional<ScheduleFollower> named_;
  std::shared_ptr<detail::Guide> guide_;
  bool byPriority_;
  bool faultsPaused_ = false;
  Random choices_;
  Random faults_;
  std::vector<std::uint64_t> changePoints_;
  std::uint64_t step_ = 0;
  std::int64_t lowest_ = 0;
  std::size_t nextReplayed_ = 0;
  std::uint32_t occasions_ = 0;
  std::map<Place, std::uint32_t> occasionsByPlace_;
  std::map<std::string, std::uint32_t> numbers_;
  Schedule recorded_;
};

}  // namespace teacup
