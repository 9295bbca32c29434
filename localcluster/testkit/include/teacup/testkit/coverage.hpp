#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace teacup::testkit {

/// Says what a test that has passed has tried, and what it has not.
struct Coverage {
  /// Something that no schedule has reached.
  struct Gap {
    std::string component;
    /// This is a sentence, such as `bolt "sum" fired no window`.
    std::string text;
  };

  /// Returns all of this as a few lines of text.
  std::string report() const;
  /// Throws teacup::Error if a bolt, or one of its streams, stages, timers or windows, has never run.
  const Coverage& requireAllReached() const;
  /// Throws teacup::Error if that component has never had a tuple, or if its timers or windows have never fired.
  const Coverage& requireReached(const std::string& component) const;

  int schedules = 0;
  /// Two schedules have the same order if each task gets the same tuples in the same sequence.
  std::size_t distinctOrders = 0;
  std::size_t distinctInputs = 0;
  /// Each line says how the records of one stream were generated.
  std::vector<std::string> inputs = {};
  /// Each line names an output that was compared, and says how.
  std::vector<std::string> compared = {};
  /// This counts the schedules that had each kind of fault, such as "crash", or of event, such as "restart".
  std::map<std::string, int> reached = {};
  /// Each line names something that the kit has not varied or compared, and says why.
  std::vector<std::string> leftOut = {};
  /// These are the likely mistakes that a plain run has shown.
  std::vector<std::string> warnings = {};
  /// A component that has never had a tuple has only one gap. Otherwise it has one for each part that never ran.
  std::vector<Gap> neverRan = {};
  /// These are the components that have had tuples, and whose timers and windows have fired.
  std::vector<std::string> componentsReached = {};
};

}  // namespace teacup::testkit
