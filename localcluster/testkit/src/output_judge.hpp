#pragma once

#include <set>

#include "job.hpp"
#include "output_recorder.hpp"

namespace teacup::testkit {

/// Judges one output of a job's runs.
class OutputJudge {
 public:
  using Entries = std::vector<OutputRecorder::Entry>;
  /// What has happened in a run, beyond its schedule.
  struct Circumstances {
    bool hadFaults = false;
    /// Pauses or further runs have moved the records in time.
    bool hadDelays = false;
    /// These bolts have had other numbers of tasks.
    std::set<std::string> rescaled = {};
    Tolerance tolerance = {};
    /// Entries of these bolts may have expired.
    std::set<std::string> expiring = {};
  };

  /// An output that the test has not named is held only to what the job promises.
  OutputJudge(const Job& job, Output output, bool isNamed);

  const Output& output() const { return output_; }
  /// Returns the tuples in the form in which they are compared.
  std::vector<Values> tuplesOf(const Entries& entries) const { return comparable(entries).tuples; }
  /// Says how a run differs from the right tuples, or returns "". A run need not repeat `earlier`, which an old
  /// version of the job may have put out.
  std::string differenceOf(const Entries& actual, std::vector<Values> right, const std::vector<Values>* earlier,
                           const Circumstances& circumstances) const;
  /// Returns a line for the report of what a test has covered.
  std::string describe(bool underFaults) const;

 private:
  enum class Demand { Same, NothingMissing, NoKeyMissing, Nothing };
  struct Comparable {
    std::vector<Values> tuples;
    /// These are among the tuples, but may be extra.
    std::vector<Values> provisional;
  };

  Demand chooseDemandUnderFaults(const Job& job) const;
  Demand demandIn(const Entries& actual, const Circumstances& circumstances) const;
  Comparable comparable(const Entries& entries) const;
  std::vector<Values> rowsOfTable(const Entries& entries) const;

  Output output_;
  bool isNamed_;
  /// These are the fields of a table's key and of its sums.
  Fields key_;
  Fields sums_;
  /// These are the output's own bolt and those before it.
  std::set<std::string> upstream_;
  bool goesByTheClock_;
  bool hasUnorderedLists_;
  bool dependsOnTasks_;
  /// The bolt gets tuples again after a fault, whatever the guarantee.
  bool seesReplays_;
  Demand underFaults_ = Demand::Same;
};

}  // namespace teacup::testkit
