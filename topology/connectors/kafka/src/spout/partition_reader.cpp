#include "spout/partition_reader.hpp"

#include <teacup/values/json.hpp>

#include <random>

#include "runtime_timers.hpp"
#include "shared_if_local.hpp"
#include "state/dry_run.hpp"
#include "state/guarantee.hpp"

namespace teacup::connectors {
namespace {

using namespace std::chrono_literals;
constexpr std::string_view kFormatEntry = "format";
constexpr std::int64_t kStateVersion = 1;

/// Two local clusters can give their topologies the same id.
struct LocalRun {
  std::uint32_t number = std::random_device()();
};

std::string signatureOf(TopologyContext& context) {
  ValueMap signature{{"topologyId", context.getStormId()}};
  const auto run = sharedIfLocal<LocalRun>(context, "run");
  if (run.use_count() > 1) signature["run"] = run->number;
  return toJson(signature);
}

Value keyOf(const TopicPartition& id) { return Value::list({id.topic, id.partition}); }

[[noreturn]] void refuseAsAnother(const TopicPartition& id) {
  throw Error(id.toString() +
              " lacks what the checkpoint has read of it, so its topic was made anew or has lost records: to read "
              "it from its start, give the spout another id, or an empty state");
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
  tracks_ = !isExactlyOnce(conf) && settings_.guarantee == ProcessingGuarantee::AT_LEAST_ONCE;
  commitsFirst_ = !isExactlyOnce(conf) && settings_.guarantee == ProcessingGuarantee::AT_MOST_ONCE;
  storesOffsets_ = settings_.brokers.memory() || !isDryRun(conf);
  signature_ = signatureOf(context);
  splits_ = &SourceSplits::of(context);
  splits_->awaited = [this] { return awaitedSplits(); };
  KafkaProps props = settings_.brokers.props();
  props.try_emplace("group.id", text::cat(conf.get(keys::kName, "").asString(), "-", context.getThisComponentId()));
  consumer_ = makeConsumer(settings_.brokers, std::move(props), context);
  commitAt_ = context.now() + settings_.commitPeriod;
  runtimeTimerEvery(context, 100ms, [this] { doChores(); });  // Also while it is not polled.
}

// A partition's entry has its next offset, its split, and the offset and the timestamp of its last record.
void PartitionReader::initState(KeyValueState& state) {
  if (state.size() != 0 && state.get(kFormatEntry) != Value(kStateVersion))
    throw Error("its state is not that of a Kafka spout of this Teacup: give it another id, or an empty state");
  state.put(kFormatEntry, kStateVersion);
  splits_->count = static_cast<int>(state.size()) - 1;
  state_ = &state;
}

void PartitionReader::prePrepare(std::int64_t /*txid*/) {
  for (Partition& partition : partitions_) {
    Value entry = Value::list(
        {partition.prepared = partition.next, partition.split, partition.lastOffset, partition.lastTimestamp});
    if (state_->get(keyOf(partition.id)) != entry) state_->put(keyOf(partition.id), std::move(entry));
  }
}

void PartitionReader::preCommit(std::int64_t /*txid*/) {
  for (Partition& partition : partitions_) partition.checkpointed = partition.prepared;
  commitAt_ = {};
}

void PartitionReader::nextTuple() {
  if ((unacked_.hasRetries() && emitRetry()) || emitNext()) return;
  doChores();
  const auto isDone = [](const Partition& partition) { return partition.next >= partition.stop; };
  if (settings_.stopsAtEnd && hasDiscovered_ && !unacked_.hasRetries() && std::ranges::all_of(partitions_, isDone))
    out_->finish();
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
  while (!batch_.records.empty() || fetch()) {
    Partition& partition = partitions_[current_];
    const KafkaRecord& record = batch_.records.front();
    if (commitsFirst_ && partition.committed <= record.offset) {
      commitAt_ = {};
      return false;
    }
    const std::int64_t offset = partition.lastOffset = record.offset;
    partition.lastTimestamp = record.timestamp;
    const Values* values = translation_.of(record);
    batch_.records = batch_.records.subspan(1);
    partition.next = offset + 1;
    if (batch_.records.empty()) advancePast(batch_);
    if (values == nullptr) {
      if (batch_.records.empty()) return false;  // However many it passes over, the call ends.
      continue;
    }
    splits_->current = partition.split;
    const Value id = tracks_ ? Value(unacked_.add(current_, offset, *values)) : Value();
    usesDefaultStream_ ? out_->emit(*values, id) : out_->emit(settings_.stream, *values, id);
    return true;
  }
  return false;
}

bool PartitionReader::isFull(const Partition& partition) const {
  return tracks_ && partition.next - partition.acked >= settings_.maxUncommittedOffsets;
}

// The partitions take turns, a batch each.
bool PartitionReader::fetch() {
  for (std::size_t tried = 0; tried < partitions_.size(); ++tried) {
    Partition& partition = partitions_[current_ = (current_ + 1) % partitions_.size()];
    if (partition.next >= partition.stop || isFull(partition)) continue;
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
    return true;
  }
  return false;
}

void PartitionReader::dropWhatWasRead(const Partition& partition) {
  while (state_ != nullptr && !batch_.records.empty() && batch_.records.front().offset < partition.next) {
    const KafkaRecord& record = batch_.records.front();
    if (record.offset != partition.lastOffset || record.timestamp != partition.lastTimestamp)
      refuseAsAnother(partition.id);
    batch_.records = batch_.records.subspan(1);
  }
}

// The last offsets of a partition may hold no record, as after a transaction.
void PartitionReader::advancePast(const KafkaConsumer::Fetched& fetched) {
  if (!fetched.end) return;
  Partition& partition = partitions_[current_];
  partition.isAtEnd = true;
  partition.next = std::min(*fetched.end, partition.stop);
}

void PartitionReader::ack(const Value& messageId) { unacked_.remove(messageId.asLong()); }

void PartitionReader::fail(const Value& messageId) {
  const std::int64_t id = messageId.asLong();
  if (unacked_.retryLater(id, context_->now())) return;
  const UnackedRecords::Entry& entry = unacked_.at(id);
  count("dropped_records", 1,
        text::cat("gives up on offset ", entry.offset, " of ", partitions_[entry.partition].id.toString(),
                  ", which has failed ", text::count(static_cast<std::size_t>(entry.fails) + 1, "time")));
  unacked_.remove(id);
}

void PartitionReader::count(const char* counter, std::int64_t amount, const std::string& warning) {
  Counter& total = context_->registerCounter(counter);
  if (total.value() == 0)
    context_->log(LogLevel::Warn, text::cat(warning, "; such records are counted in ", counter));
  total.inc(amount);
}

void PartitionReader::warnNowAndThen(const std::string& warning) {
  if (context_->now() < warnAt_) return;
  warnAt_ = context_->now() + 30s;
  context_->log(LogLevel::Warn, warning);
}

ValueList PartitionReader::awaitedSplits() const {
  ValueList awaited;
  for (int split = 0; !hasDiscovered_ && split < std::max(1, splits_->count); ++split) awaited.emplace_back(split);
  for (const Partition& partition : partitions_) {
    if (!partition.isAtEnd && partition.next < partition.stop) awaited.emplace_back(partition.split);
  }
  return awaited;
}

void PartitionReader::doChores() {
  consumer_->serve();
  if (errand_.valid() && errand_.wait_for(0s) != std::future_status::timeout) errand_.get()();
  if (std::ranges::any_of(partitions_, std::bind_front(&PartitionReader::isFull, this))) lookAtAcks();
  if (errand_.valid()) return;
  const TimePoint now = context_->now();
  if (now >= discoverAt_) {
    discoverAt_ =
        now + (hasDiscovered_ ? settings_.refreshPeriod : std::min<Duration>(settings_.refreshPeriod, 500ms));
    discover();
  } else if (now >= commitAt_) {
    commitAt_ = now + settings_.commitPeriod;
    commit(offsetsToCommit());
  }
}

void PartitionReader::startErrand(std::function<Sequel()> errand) {
  const auto launch = settings_.brokers.memory() ? std::launch::deferred : std::launch::async;
  errand_ = std::async(launch, [this, errand = std::move(errand)]() -> Sequel {
    try {
      return errand();
    } catch (const KafkaUnavailable& error) {
      return [this, cause = std::string(error.what())] {
        warnNowAndThen(cause + "; it goes on trying");
        discoverAt_ = std::max(discoverAt_, context_->now() + 200ms);  // Or commits would never get their turn.
        commitAt_ = std::min(commitAt_, context_->now() + 1s);
      };
    }
  });
}

void PartitionReader::discover() {
  Discovery discovery{settings_,
                      filter_,
                      context_->getThisTaskIndex(),
                      static_cast<int>(context_->getComponentTasks(context_->getThisComponentId()).size()),
                      signature_,
                      {},
                      {},
                      hasDiscovered_ || splits_->count > 0};
  for (const Partition& partition : partitions_) discovery.known.insert(partition.id);
  if (state_ != nullptr) {
    state_->forEach([&](const Value& key, const Value& entry) {
      if (key.is(Value::Type::List))
        discovery.stored[{std::string(key.asList()[0].asString()), static_cast<int>(key.asList()[1].asLong())}] =
            entry.asList()[0].asLong();
    });
  }
  startErrand([this, discovery = std::move(discovery)]() -> Sequel {
    return [this, found = discovery.run(*consumer_)] { adopt(found); };
  });
}

void PartitionReader::adopt(const Discovery::Result& found) {
  if (!found.missingTopics.empty()) {
    const std::string problem =
        text::cat("the topic ", text::quote(found.missingTopics.front()), " does not exist");
    if (settings_.stopsAtEnd) throw Error(problem);
    warnNowAndThen(problem + " yet");
  }
  for (const auto& [id, offset, begin, end, missed] : found.starts) {
    if (missed > 0)
      count("missed_records", missed,
            text::cat(missed, " offsets of ", id.toString(), " were deleted before they were read"));
    const Value* stored = state_ != nullptr ? state_->find(keyOf(id)) : nullptr;
    const int split = stored != nullptr ? static_cast<int>(stored->asList()[1].asLong()) : splits_->count++;
    Partition partition{id, split, offset, settings_.stopsAtEnd ? end : INT64_MAX};
    if (stored != nullptr) {
      if (offset > end) refuseAsAnother(id);
      partition.lastOffset = stored->asList().at(2).asLong();
      partition.lastTimestamp = stored->asList().at(3).asLong();
    }
    consumer_->assign(id, partition.lastOffset >= begin ? partition.lastOffset : offset);
    partitions_.push_back(std::move(partition));
  }
  hasDiscovered_ = true;
  discoverAt_ = settings_.stopsAtEnd ? kNever : context_->now() + settings_.refreshPeriod;
}

void PartitionReader::lookAtAcks() {
  std::vector<std::int64_t> offsets(partitions_.size());
  std::ranges::transform(partitions_, offsets.begin(), &Partition::next);
  unacked_.holdBack(offsets);
  for (std::size_t i = 0; i < offsets.size(); ++i) partitions_[i].acked = offsets[i];
}

PartitionReader::Offsets PartitionReader::offsetsToCommit() {
  lookAtAcks();
  Offsets offsets;
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const Partition& partition = partitions_[i];
    const bool coversBatch = commitsFirst_ && i == current_ && !batch_.records.empty();
    const std::int64_t offset = coversBatch         ? batch_.records.back().offset + 1
                                : state_ != nullptr ? partition.checkpointed
                                                    : partition.acked;
    if (offset != partition.committed) offsets[partition.id] = offset;
  }
  return offsets;
}

void PartitionReader::storeOffsets(const Offsets& offsets) {
  if (storesOffsets_ && !offsets.empty()) consumer_->commit(offsets, signature_);
}

void PartitionReader::commit(Offsets offsets) {
  if (offsets.empty()) return;
  startErrand([this, offsets = std::move(offsets)]() -> Sequel {
    storeOffsets(offsets);
    return [this, offsets] {
      for (Partition& partition : partitions_) {
        if (const auto found = offsets.find(partition.id); found != offsets.end())
          partition.committed = found->second;
      }
    };
  });
}

void PartitionReader::close() {
  errand_ = {};
  try {
    storeOffsets(offsetsToCommit());
  } catch (const KafkaUnavailable& error) {
    context_->log(LogLevel::Warn, text::cat(error.what(), ", so its group's offsets stay behind"));
  }
}

}  // namespace teacup::connectors
