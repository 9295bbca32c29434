#pragma once

#include "state/checkpoint_barrier.hpp"

// Exactly once, after Carbone et al., "Lightweight Asynchronous Snapshots for Distributed Dataflows" (2015).
//
// All tasks run in one *generation*, which begins at the last commit. A task that starts anew, for whatever reason,
// makes the coordinator begin another: every task is made anew and joins it, and only then do the components start.
//
// For a checkpoint the spouts send barriers down the streams, and pause until every task has staged its changes. A
// bolt stages when it has the barrier of each sender, and meanwhile puts aside what comes behind one; the pause
// keeps that small. Any message or barrier may be sent again, so none needs a timeout.
namespace teacup::exactly_once {

/// (generation, txid, attempt), from each task to each task that it feeds.
inline constexpr std::string_view kBarrierStream = "$barrier";
/// In place of a txid: what follows from this sender is of this generation.
inline constexpr std::int64_t kBeginning = -1;
inline constexpr std::chrono::seconds kReminderInterval{1};

// The topics of the messages, each of which has a generation next.
// From the coordinator.
inline constexpr std::string_view kJoin = "join", kGo = "go";
/// …, txid, attempt
inline constexpr std::string_view kPrepare = "prepare";
/// …, txid
inline constexpr std::string_view kResume = "resume", kCommitted = "committed";

// From a task.
/// …, life. The generation is 0 before it has joined one.
inline constexpr std::string_view kWaiting = "waiting";
/// …, txid, and for the first its changes
inline constexpr std::string_view kStaged = "staged", kDone = "done";
/// It has no generation: it brings the next checkpoint forward, and the spouts pause until that is stored.
inline constexpr std::string_view kHurry = "hurry";

/// Each wraps the instances of a component. Under any other guarantee they only pass calls on.
void alignSpout(ComponentSpec& spout);
void alignBolt(ComponentSpec& bolt);

}  // namespace teacup::exactly_once
