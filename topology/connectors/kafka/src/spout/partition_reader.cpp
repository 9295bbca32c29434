#include "spout/partition_reader.hpp"

#include "runtime_timers.hpp"
#include "spout/dry_run_consumer.hpp"
#include "state/dry_run.hpp"
#include "state/guarantee.hpp"
#include "state/state_location.hpp"
#include "warn_once.hpp"

namespace teacup::connectors {
namespace {

using namespace std::chrono_literals;
constexpr std::string_view kFormatEntry = "format";
constexpr std::int64_t kStateVersion = 1;

Value keyOf(const TopicPartition& id) { return Value::list({id.topic, id.partition}); }
TopicPartition partitionOf(const Value& key) {
  return {std::string(key.asList().at(0).asString()), static_cast<int>(key.asList().at(1).asLong())};
}

}  // namespace

PartitionReader::PartitionReader(KafkaSpoutConfig::Settings settings)
    : settings_(std::move(settings)),
      filter_(settings_.topics),
      translation_(settings_),
      unacked_(settings_.retry, settings_.fields.size()) {}

void PartitionReader::open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) {
  context_ = &context;
  out_ = &out;
  runs_.emplace(out, settings_.stream, settings_.fields.size(), /*isTracked=*/false);
  tracks_ = !usesBarriers(conf) && settings_.guarantee == ProcessingGuarantee::AT_LEAST_ONCE;
  commitsFirst_ = !usesBarriers(conf) && settings_.guarantee == ProcessingGuarantee::AT_MOST_ONCE;
  metadata_.emplace(context);
  if (!componentsWithState(context.getRawTopology(), conf).empty()) {
    metadata_->setState(storage_.emplace(conf, context).lastCommit(), usesBarriers(conf));
  }
  splits_ = &SourceSplits::of(context);
  splits_->list = [this] { return listSplits(); };
  KafkaProps props = settings_.brokers.readProps();
  props.try_emplace("group.id", text::cat(conf.get(keys::kName, "").asString(), "-", context.getThisComponentId()));
  consumer_ = makeConsumer(settings_.brokers, std::move(props), context);
  if (isDryRun(conf) && !settings_.brokers.memory()) {
    consumer_ = std::make_unique<DryRunConsumer>(std::move(consumer_), context);
  }
  commitAt_ = context.now() + settings_.commitPeriod;
  // The consumer needs service even while nextTuple is not called.
  runtimeTimerEvery(context, 100ms, [this] { serviceConsumer(); });
}

// A partition's entry has its next offset, its split, and the offset and the timestamp of its last record.
void PartitionReader::initState(KeyValueState& state) {
  if (state.size() != 0 && state.get(kFormatEntry) != Value(kStateVersion)) {
    throw Error("its state is not that of a Kafka spout of this Teacup: discard it with `teacup state drop`");
  }
  state.put(kFormatEntry, kStateVersion);
  splitCount_ = static_cast<int>(state.size()) - 1;
  state_ = &state;
}

std::vector<StateEntries> PartitionReader::rescale(const std::vector<StateEntries>& before, int tasks) {
  std::vector<StateEntries> after(static_cast<std::size_t>(tasks));
  for (const StateEntries& entries : before) {
    for (const auto& [key, stored] : entries) {
      if (!key.is(Value::Type::List)) continue;
      StateEntries& ofOwner = after[static_cast<std::size_t>(ownerOf(partitionOf(key), tasks))];
      ValueList entry = stored.asList();
      entry.at(1) = ofOwner.size();  // Each task numbers its splits from 0.
      ofOwner.emplace(key, std::move(entry));
    }
  }
  for (StateEntries& entries : after) entries.emplace(kFormatEntry, kStateVersion);
  return after;
}

// If records of a topic that was made anew got into a checkpoint, a restart would take them for the old topic's.
void PartitionReader::checkTopicsNow() {
  std::future<void> check = std::async(launchOfRequests(), checkOfTopics());
  while (check.wait_for(0s) == std::future_status::timeout) context_->runtime().sleep(1ms);
  try {
    check.get();
  } catch (const KafkaUnavailable& error) {
    warnNowAndThen(text::cat(error.what(), "; it goes on trying"));
  }
}

void PartitionReader::prePrepare(std::int64_t /*txid*/) {
  const auto hasMoved = [](const Partition& partition) { return partition.next != partition.prepared; };
  if (std::ranges::any_of(partitions_, hasMoved)) checkTopicsNow();
  for (Partition& partition : partitions_) {
    partition.prepared = partition.next;
    Value entry = Value::list({partition.next, partition.split, partition.lastOffset, partition.lastTimestamp});
    if (state_->get(keyOf(partition.id)) != entry) state_->put(keyOf(partition.id), std::move(entry));
  }
}

void PartitionReader::preCommit(std::int64_t /*txid*/) {
  for (Partition& partition : partitions_) partition.checkpointed = partition.prepared;
  commitAt_ = {};
}

void PartitionReader::nextTuple() {
  if ((unacked_.hasRetries() && emitRetry()) || emitNext()) return;
  serviceConsumer();
  const auto isDone = [](const Partition& partition) { return partition.next >= partition.stop; };
  if (settings_.stopsAtEnd && hasDiscovered_ && !unacked_.hasRetries() &&
      std::ranges::all_of(partitions_, isDone)) {
    finish();
  }
}

// An error in close() would no longer fail the job, so the topics are checked once more before.
void PartitionReader::finish() {
  if (hasCheckedEnd_) {
    out_->finish();
  } else if (!request_.valid()) {
    startRequest([this, check = checkOfTopics()]() -> Continuation {
      check();
      return [this] { hasCheckedEnd_ = true; };
    });
  }
}

bool PartitionReader::emitRetry() {
  const std::optional<std::int64_t> id = unacked_.takeRetry(context_->now());
  if (!id) return false;
  const UnackedRecords::Entry& entry = unacked_.at(*id);
  splits_->current = partitions_[entry.partition].split;
  out_->emit(settings_.stream, entry.values, *id);
  return true;
}

bool PartitionReader::emitNext() {
  if (batch_.records.empty() && !fetch()) return false;
  splits_->current = partitions_[current_].split;
  return runs_->emitAfter([this] { return readRun(); });
}

// However many records it passes over, the call ends with the batch.
bool PartitionReader::readRun() {
  Partition& partition = partitions_[current_];
  bool hasRecords = false;
  while (!batch_.records.empty()) {
    const KafkaRecord& record = batch_.records.front();
    if (commitsFirst_ && partition.committed <= record.offset) {
      commitAt_ = {};
      break;
    }
    const std::int64_t offset = record.offset;
    partition.lastOffset = offset;
    partition.lastTimestamp = record.timestamp;
    Values* values = translation_.of(record);
    batch_.records = batch_.records.subspan(1);
    partition.next = offset + 1;
    if (batch_.records.empty()) advancePast(batch_);
    if (values == nullptr) continue;
    // The emit of one tuple is also what refuses a wrong number of values.
    if (tracks_ || values->size() != settings_.fields.size()) {
      runs_->emit();
      out_->emit(settings_.stream, *values, tracks_ ? Value(unacked_.add(current_, offset, *values)) : Value());
      return true;
    }
    runs_->add(*values);
    hasRecords = true;
    if (runs_->isFull()) break;
  }
  return hasRecords;
}

bool PartitionReader::isFull(const Partition& partition) const {
  return tracks_ && partition.next - partition.acked >= settings_.maxUncommittedOffsets;
}

// The partitions take turns, a batch each.
bool PartitionReader::fetch() {
  bool isAnyHeldBack = false;
  for (std::size_t tried = 0; tried < partitions_.size(); ++tried) {
    current_ = (current_ + 1) % partitions_.size();
    Partition& partition = partitions_[current_];
    if (partition.next >= partition.stop || partition.isOutOfRange || isFull(partition)) continue;
    if (splits_->isHeldBack(partition.split)) {
      isAnyHeldBack = true;
      continue;
    }
    const std::int64_t room =
        tracks_ ? settings_.maxUncommittedOffsets - (partition.next - partition.acked) : INT32_MAX;
    batch_ = consumer_->fetch(current_, static_cast<std::size_t>(room));
    dropWhatWasRead(partition);
    const auto past = std::ranges::lower_bound(batch_.records, partition.stop, {}, &KafkaRecord::offset);
    if (past != batch_.records.end()) batch_ = {{batch_.records.begin(), past}, partition.stop};
    if (batch_.records.empty()) {
      advancePast(batch_);
      continue;
    }
    partition.isAtEnd = false;
    hasReadSinceReport_ = true;
    return true;
  }
  if (isAnyHeldBack && hasReadSinceReport_) splits_->report();
  hasReadSinceReport_ = false;
  return false;
}

void PartitionReader::dropWhatWasRead(Partition& partition) {
  if (!batch_.records.empty()) partition.isRereading = false;
  while (!batch_.records.empty() && batch_.records.front().offset < partition.next) {
    const KafkaRecord& record = batch_.records.front();
    if (record.offset != partition.lastOffset || record.timestamp != partition.lastTimestamp) {
      refuseChangedTopic(partition.id, "has other records than those that the spout has read");
    }
    batch_.records = batch_.records.subspan(1);
  }
}

// The last offsets of a partition may hold no record, as after a transaction.
void PartitionReader::advancePast(const KafkaConsumer::Fetched& fetched) {
  Partition& partition = partitions_[current_];
  partition.isOutOfRange = fetched.isOutOfRange;
  if (!fetched.end) return;
  if (*fetched.end < partition.next) refuseChangedTopic(partition.id, "ends before the spout's position");
  partition.isAtEnd = true;
  partition.next = std::min(*fetched.end, partition.stop);
}

void PartitionReader::ack(const Value& messageId) { unacked_.remove(messageId.asLong()); }

void PartitionReader::fail(const Value& messageId) {
  const std::int64_t id = messageId.asLong();
  if (unacked_.retryLater(id, context_->now())) return;
  const UnackedRecords::Entry& entry = unacked_.at(id);
  countLost("dropped_records", 1,
            text::cat("gives up on offset ", entry.offset, " of ", partitions_[entry.partition].id.toString(),
                      ", which has failed ", text::count(static_cast<std::size_t>(entry.fails) + 1, "time")));
  unacked_.remove(id);
}

void PartitionReader::countLost(const char* metric, std::int64_t records, const std::string& warning) {
  countAndWarnOnce(*context_, metric, [&] { return text::cat(warning, "; such records are counted in ", metric); });
  context_->registerCounter(metric).inc(records - 1);  // The first record is counted already.
}

void PartitionReader::warnNowAndThen(const std::string& warning) {
  if (context_->now() < warnAt_) return;
  warnAt_ = context_->now() + 30s;
  context_->log(LogLevel::Warn, warning);
}

std::optional<std::vector<SourceSplits::Split>> PartitionReader::listSplits() const {
  if (!hasDiscovered_) return std::nullopt;
  std::vector<SourceSplits::Split> splits;
  for (const Partition& partition : partitions_) {
    const bool hasInput = partition.next < partition.stop && (settings_.stopsAtEnd || !partition.isAtEnd);
    splits.push_back({partition.split, hasInput, partition.next - 1, "offset {} of " + partition.id.toString()});
  }
  return splits;
}

void PartitionReader::serviceConsumer() {
  consumer_->serve();
  if (request_.valid() && request_.wait_for(0s) != std::future_status::timeout) {
    const Continuation continuation = request_.get();
    continuation();
  }
  if (std::ranges::any_of(partitions_, std::bind_front(&PartitionReader::isFull, this))) lookAtAcks();
  if (request_.valid()) return;
  const TimePoint now = context_->now();
  const auto stopped = std::ranges::find_if(partitions_, &Partition::isOutOfRange);
  if (stopped != partitions_.end()) {
    examineRange(static_cast<std::size_t>(stopped - partitions_.begin()));
  } else if (now >= discoverAt_) {
    discoverAt_ =
        now + (hasDiscovered_ ? settings_.refreshPeriod : std::min<Duration>(settings_.refreshPeriod, 500ms));
    discover();
  } else if (now >= commitAt_) {
    commitAt_ = now + settings_.commitPeriod;
    commit(offsetsToCommit());
  }
}

std::launch PartitionReader::launchOfRequests() const {
  return settings_.brokers.memory() ? std::launch::deferred : std::launch::async;
}

void PartitionReader::startRequest(std::function<Continuation()> request) {
  request_ = std::async(launchOfRequests(), [this, request = std::move(request)]() -> Continuation {
    try {
      return request();
    } catch (const KafkaUnavailable& error) {
      return [this, cause = std::string(error.what())] {
        warnNowAndThen(cause + "; it goes on trying");
        // Without this pause, commits would never get their turn.
        discoverAt_ = std::max(discoverAt_, context_->now() + 200ms);
        commitAt_ = std::min(commitAt_, context_->now() + 1s);
      };
    }
  });
}

void PartitionReader::discover() {
  Discovery discovery{.settings = settings_,
                      .filter = filter_,
                      .taskIndex = context_->getThisTaskIndex(),
                      .tasks = static_cast<int>(context_->getComponentTasks(context_->getThisComponentId()).size()),
                      .metadata = *metadata_,
                      .known = {},
                      .stored = {},
                      .isLater = hasDiscovered_ || splitCount_ > 0};
  for (const Partition& partition : partitions_) discovery.known.insert(partition.id);
  if (state_ != nullptr) {
    state_->forEach([&](const Value& key, const Value& entry) {
      if (key.is(Value::Type::List)) discovery.stored[partitionOf(key)] = entry.asList()[0].asLong();
    });
  }
  startRequest([this, discovery = std::move(discovery)]() -> Continuation {
    return [this, found = discovery.run(*consumer_)] { adopt(found); };
  });
}

void PartitionReader::adopt(const Discovery::Result& found) {
  if (!found.missingTopics.empty()) {
    const std::string& missing = found.missingTopics.front();
    const std::string problem = isTopicPattern(missing)
                                    ? "no topic matches " + text::quote(missing)
                                    : text::cat("the topic ", text::quote(missing), " does not exist");
    if (settings_.stopsAtEnd) throw Error(problem);
    warnNowAndThen(problem + " yet");
  }
  for (const Discovery::Start& start : found.starts) {
    const Value* stored = state_ != nullptr ? state_->find(keyOf(start.id)) : nullptr;
    const std::int64_t offset = offsetToAdopt(start, stored != nullptr);
    Partition partition{start.id, splitCount_, offset, settings_.stopsAtEnd ? start.end : INT64_MAX};
    partition.isInGroup = start.isInGroup;
    if (stored != nullptr) {
      partition.split = static_cast<int>(stored->asList()[1].asLong());
      partition.lastOffset = stored->asList().at(2).asLong();
      partition.lastTimestamp = stored->asList().at(3).asLong();
    } else {
      ++splitCount_;
    }
    partition.isRereading = partition.lastOffset >= start.begin;
    consumer_->assign(start.id, partition.isRereading ? partition.lastOffset : offset);
    partitions_.push_back(std::move(partition));
  }
  hasDiscovered_ = true;
  discoverAt_ = settings_.stopsAtEnd ? kNever : context_->now() + settings_.refreshPeriod;
}

std::int64_t PartitionReader::offsetToAdopt(const Discovery::Start& start, bool isStored) {
  if (start.offset < start.begin) {
    skipDeleted(start.id, start.offset, start.begin);
    return start.begin;
  }
  if (start.offset <= start.end) return start.offset;
  if (isStored) refuseChangedTopic(start.id, "ends before the spout's position");
  const std::string problem = text::cat("the group's offset in ", start.id.toString(), " is ", start.offset,
                                        ", but the partition ends at ", start.end);
  // At least once, records may come again, unless a state would count them twice.
  if (!tracks_ || storage_) {
    throw Error(problem +
                ", so its topic was made anew or has lost records: set the group's offset, or use another group");
  }
  context_->log(LogLevel::Warn, problem + ", so the spout reads it from its beginning");
  commitAt_ = {};  // The old offset would look right once the partition has grown.
  return start.begin;
}

void PartitionReader::examineRange(std::size_t index) {
  startRequest([this, index, id = partitions_[index].id]() -> Continuation {
    return [this, index, extent = consumer_->extentOf(id)] {
      Partition& partition = partitions_[index];
      const bool hasLostOnlyItsLastRecord =
          partition.isRereading && partition.lastOffset < extent.begin && partition.next <= extent.end;
      if (partition.next < extent.begin) {
        const std::int64_t next = std::min(extent.begin, partition.stop);
        skipDeleted(partition.id, partition.next, next);
        partition.next = next;
      } else if (!hasLostOnlyItsLastRecord) {
        refuseChangedTopic(partition.id, "has lost records that the spout has read");
      }
      partition.isOutOfRange = false;
      partition.isRereading = false;
      consumer_->seek(index, partition.next);
    };
  });
}

void PartitionReader::skipDeleted(const TopicPartition& id, std::int64_t next, std::int64_t begin) {
  const std::string loss =
      text::cat("offsets ", next, " to ", begin - 1, " of ", id.toString(), " were deleted before they were read");
  // A program that has chosen a weaker guarantee has accepted losses.
  const bool promisesEveryRecord = tracks_ || state_ != nullptr;
  if (promisesEveryRecord && !settings_.skipsDeletedRecords) {
    throw Error(loss + ": to go on without those records, call setSkipDeletedRecords on the spout's config");
  }
  countLost("missed_records", begin - next, loss);
}

void PartitionReader::refuseChangedTopic(const TopicPartition& id, std::string_view finding) const {
  throw Error(
      text::cat(id.toString(), " ", finding, ", so its topic was made anew or truncated: ", cureForNewTopic()));
}

std::string_view PartitionReader::cureForNewTopic() const {
  if (state_ != nullptr) return "to read it from its start, discard the spout's state with `teacup state drop`";
  return "to read it from its start, run the job once with the strategy EARLIEST";
}

void PartitionReader::lookAtAcks() {
  std::vector<std::int64_t> offsets(partitions_.size());
  std::ranges::transform(partitions_, offsets.begin(), &Partition::next);
  unacked_.holdBack(offsets);
  for (std::size_t i = 0; i < offsets.size(); ++i) partitions_[i].acked = offsets[i];
}

PartitionReader::Offsets PartitionReader::offsetsToCommit() {
  lookAtAcks();
  const bool isRenewal = context_->now() >= renewAt_;
  if (isRenewal) renewAt_ = context_->now() + settings_.commitPeriod / 2;
  Offsets offsets;
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const Partition& partition = partitions_[i];
    const bool coversBatch = commitsFirst_ && i == current_ && !batch_.records.empty();
    std::optional<std::int64_t> offset = state_ != nullptr ? partition.checkpointed : partition.acked;
    if (coversBatch) offset = batch_.records.back().offset + 1;
    if (offset && (isRenewal || offset != partition.committed)) offsets[partition.id] = *offset;
  }
  return offsets;
}

// At least once, the records before an offset are in the state's last checkpoint, so the stamp must name that one.
std::string PartitionReader::metadataOfProgress() {
  const bool mayWaitInVain = context_->runtime().isDistributed() && isClosing_;
  if (storage_ && state_ == nullptr && !mayWaitInVain) metadata_->setState(storage_->lastCommit(), false);
  return metadata_->forProgress();
}

// Kafka deletes a group's offsets with their topic. That is the only sign of a new topic which has grown past the
// spout's position before the consumer has asked for more. One partition of each topic is enough to show it.
std::function<void()> PartitionReader::checkOfTopics() const {
  std::map<std::string, TopicPartition> witnesses;
  for (const Partition& partition : partitions_) {
    if (partition.isInGroup) witnesses.emplace(partition.id.topic, partition.id);
  }
  return [this, witnesses] {
    for (const auto& [topic, id] : witnesses) {
      if (consumer_->committed(id)) continue;
      throw Error(
          text::cat("the group's offset in ", id.toString(), " has gone while the spout was running. If the ",
                    "topic was made anew, the spout may have skipped its first records: ", cureForNewTopic()));
    }
  };
}

void PartitionReader::commit(Offsets offsets) {
  if (offsets.empty()) return;
  startRequest([this, check = checkOfTopics(), offsets = std::move(offsets),
                metadata = metadataOfProgress()]() -> Continuation {
    check();
    consumer_->commit(offsets, metadata);
    return [this, offsets] {
      for (Partition& partition : partitions_) {
        if (const auto found = offsets.find(partition.id); found != offsets.end()) {
          partition.committed = found->second;
          partition.isInGroup = true;
        }
      }
    };
  });
}

void PartitionReader::close() {
  request_ = {};
  isClosing_ = true;
  renewAt_ = kNever;  // A stop need not wait for the brokers if nothing has changed.
  try {
    const Offsets offsets = offsetsToCommit();
    if (!offsets.empty()) {
      checkOfTopics()();
      consumer_->commit(offsets, metadataOfProgress());
    }
  } catch (const KafkaUnavailable& error) {
    context_->log(LogLevel::Warn, text::cat(error.what(), ", so its group's offsets stay behind"));
  }
  if (storage_) storage_->close();
}

}  // namespace teacup::connectors
