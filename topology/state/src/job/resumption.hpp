#pragma once

#include "job/job_description.hpp"

namespace teacup {

/// What has to be stored before a program can go on from a state.
struct Resumption {
  /// Compares the program with the job that the state belongs to, and deals entries out to new numbers of tasks.
  /// It only reads the store. If the program cannot go on from the state, it throws teacup::Error with each
  /// difference and its cure.
  static Resumption plan(StateStore& store, const StateProvider::Commit& last, const StormTopology& topology,
                         JobDescription program, bool isByDefault);

  JobDescription job;
  StoreChanges changes = {};
  /// Neither the description nor any entry has to change.
  bool isUnchanged = false;
};

}  // namespace teacup
