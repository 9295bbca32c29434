#pragma once

#include <teacup/graph/wiring_pass.hpp>

namespace teacup {

extern const WiringPass kCheckpointWiring;

struct Rescaling;

/// What an operator says about the entries that it keeps in one of a task's two tables.
struct TableContent {
  /// Names whatever gives the entries their meaning, such as a window's length. Stored entries of another
  /// description are refused. It is part of the stored format, so its wording must stay as it is.
  std::string description = {};
  /// Deals the entries out to another number of tasks, or throws teacup::Error. The default is followGroups().
  std::function<void(Rescaling&)> rescale = {};
};

// What a component's traits can say about its part in checkpoints.
namespace marks {

/// It has checkpointed state of the user's, under any guarantee.
struct Stateful {};

/// Describes the table that a stateful component is given.
struct UserTable {
  TableContent content;
};

/// The component deals some of its entries out by itself, so its state depends on its number of tasks.
struct HasRescaler {};

/// Its operator keeps entries of its own beside the user's, such as windows or timers.
struct KeepsRuntimeState {
  bool onlyWithBarriers = false;
  TableContent content = {};
};

/// A spout that goes back to a checkpoint, as the guarantee of exactly once needs.
struct Rewinds {};

/// A spout that rewinds, and has no use for tuple trees of its own at least once either.
struct NeedsNoTrees {
  /// It passes its position on to a store outside the job, so the job's state must last as long as that does.
  bool commitsPosition = false;
};

/// A sink whose output becomes visible with each checkpoint.
struct CommitsInTwoPhases {};

/// A connector's spout that reads from outside the process.
struct ReadsOutside {
  /// It stores its position out there too, and a new run goes on from that.
  bool commitsPosition = false;
};

/// A connector's sink that writes outside the process, unless the run is a dry run.
struct WritesOutside {
  /// Tells this output from the others of its topology.
  std::string output = {};
  /// The job may keep its state in this file, which lies beside the output. It is "" if the output is no file.
  std::string stateFile = {};
  /// If the output is files, this is the path that the sink was given, and a test for the names in that folder.
  std::string file = {};
  std::function<bool(const std::string& name, std::size_t tasks)> writesFileNamed = {};
};

/// A sink that keeps one row for each key.
struct KeepsRowsByKey {
  /// Returns whether it adds each input to its row. Otherwise the input replaces the row.
  bool adds() const { return !sums.empty(); }

  Fields key;
  Fields sums;
};

/// A stateful bolt whose input is many times cheaper when it is not tracked, as a typed stream's partial aggregates
/// are.
struct PrefersBarriers {};

/// A system spout that stores something. If the topology takes no checkpoints, it opens the state provider.
struct UsesStorage {};

/// The program has not named the component. Its id is this prefix and a number, and so may shift after an edit.
struct Numbered {
  std::string prefix;
};

}  // namespace marks
}  // namespace teacup
