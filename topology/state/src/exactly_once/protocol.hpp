#pragma once

#include "state/checkpoint_barrier.hpp"

// Exactly once, after Carbone et al., "Lightweight Asynchronous Snapshots for Distributed Dataflows" (2015).
//
// All tasks run in one *generation*, which begins at the last commit. A task that starts anew, for whatever reason,
// makes the coordinator begin another: every task is made anew and joins it, and only then do the components start.
//
// For a checkpoint the spouts send barriers down the streams, and go on. A bolt freezes its state when it has the
// barrier of each sender, and meanwhile puts aside what comes behind one. If that grows large, the bolt has the
// spouts pause until it has all of its barriers, just as a full queue would hold them back. Each task encodes its
// frozen changes between its other work, and stages them with the coordinator.
//
// Once the checkpoint is stored, the bolts are told first, and the spouts when all bolts are done. So a spout that
// passes its position on, as to Kafka, is never ahead of the output.
//
// An at-least-once topology may use the same protocol. Its sinks then write at once, so only output can repeat.
//
// Any message or barrier may be sent again, so none needs a timeout.
namespace teacup::exactly_once {

/// (generation, txid, attempt), from each task to each task that it feeds.
inline constexpr std::string_view kBarrierStream = "$barrier";
/// In place of a txid: what follows from this sender is of this generation.
inline constexpr std::int64_t kBeginning = -1;
inline constexpr std::chrono::seconds kReminderInterval{1};

// The topics of the messages, each of which has a generation next.
// From the coordinator.
/// …, the txid of the last commit
inline constexpr std::string_view kJoin = "join";
inline constexpr std::string_view kGo = "go";
/// …, txid, attempt, and whether the spouts are to pause until the checkpoint is committed
inline constexpr std::string_view kPrepare = "prepare";
/// …, txid
inline constexpr std::string_view kCommitted = "committed";

// From a task.
/// …, life. The generation is 0 before it has joined one.
inline constexpr std::string_view kWaiting = "waiting";
/// …, a reason. The task is about to start anew, and this is only for the reports.
inline constexpr std::string_view kGivingUp = "giving up";
/// …, txid, and for the first its changes
inline constexpr std::string_view kStaged = "staged", kDone = "done";
/// …, txid. A bolt sends the first to the spouts when it has put much aside, and the second when it has taken that
/// up.
inline constexpr std::string_view kCrowded = "crowded", kRelieved = "relieved";
/// It has no generation: it brings the next checkpoint forward, and the spouts pause until that is stored.
inline constexpr std::string_view kHurry = "hurry";

/// Each wraps the instances of a component. Without barriers they only pass calls on.
void alignSpout(ComponentSpec& spout);
void alignBolt(ComponentSpec& bolt);

}  // namespace teacup::exactly_once
