#include <teacup/streams/detail/combiner.hpp>
#include <teacup/text.hpp>

#include "components/run_builder.hpp"
#include "event_time/held_output.hpp"
#include "windows/window_grid.hpp"

namespace teacup::streams::detail {
namespace {

/// A combiner emits when it holds this many aggregates.
constexpr std::size_t kMostEntries = 1 << 17;
constexpr std::size_t kPartialsInARun = 512;

}  // namespace

/// The keys of the partial aggregates, and what each stems from.
class Combiner::Table {
 public:
  Table(const Settings& settings, StageContext& context)
      : settings_(settings),
        context_(context),
        output_(HeldOutput::of(context.task())),
        hasTimes_(settings.by == Settings::By::Time || settings.by == Settings::By::Window),
        run_(widthOfPartials()) {}

  /// The key is a Value or an UnboxedKey.
  template <class Key>
  std::size_t slotFor(const Key& key) {
    std::int64_t first = 0;
    std::int64_t last = 0;
    if (settings_.by == Settings::By::Window) {
      first = context_.window.start;
      last = context_.window.end;
    } else if (hasTimes_) {
      first = context_.time;
      last = context_.time;
    }
    if (output_.checkLag && settings_.by == Settings::By::Time)
      output_.checkLag(settings_.stream, context_.provenance(), key, last);
    if (entries_.size() >= kMostEntries || buckets_.size() >= kMostBuckets) context_.flush();
    const std::size_t slot = goesApart() ? insertApart(key, first, last) : findOrInsert(key, first, last);
    if (hasTimes_) {
      Times& times = times_[slot];
      const bool retracts = context_.audience == StageContext::Audience::FollowersToRetract;
      times = {std::min(times.first, first), std::max(times.last, last), times.count + (retracts ? -1 : 1)};
    }
    if (context_.isTracked()) link(entries_[slot]);
    return slot;
  }

  // Neighbours that are in no tree and have one provenance leave as one run.
  void flush(const Combiner& owner) {
    for (std::size_t slot = 0; slot < entries_.size(); ++slot) {
      const Entry& entry = entries_[slot];
      const bool isTracked = entry.lastLink != kNone;
      if (isTracked || entry.from != provenanceOfRun_ || run_.size() == kPartialsInARun) emitRun();
      takePartial(owner, slot);
      if (isTracked) {
        emitAnchored(entry);
      } else {
        provenanceOfRun_ = entry.from;
        run_.add(partial_);
      }
    }
    emitRun();
    partial_.clear();
    anchors_.clear();
    entries_.clear();
    times_.clear();
    originals_.clear();
    links_.clear();
    for (auto& entry : buckets_) recycle(std::move(entry.second.slots));
    buckets_.clear();
    recent_ = {};
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;
  static constexpr std::size_t kMostBuckets = 1024;
  static constexpr std::size_t kMostSpare = 4;
  /// Each key has the number of its aggregate here, plus one.
  using Slots = ValueTable<std::uint32_t>;
  using Provenance = teacup::detail::Provenance;

  /// Elements are combined only within one pane, and one epoch of one source, whose markers say when they are due.
  struct Bucket {
    bool takes(const Provenance& other, std::int64_t time) const {
      return time > start && time <= end && from == other;
    }

    Provenance from;
    std::int64_t start;
    std::int64_t end;
    Slots slots;
  };
  struct Entry {
    Value key;
    Provenance from;
    std::uint32_t lastLink = kNone;
  };
  struct Times {
    std::int64_t first;
    std::int64_t last;
    std::int64_t count;
  };
  /// A partial is anchored to just the inputs that it stems from, so the anchors are no more than the elements.
  struct Link {
    StageContext::AnchorRange range;
    std::uint32_t before;
  };

  std::size_t widthOfPartials() const {
    if (!hasTimes_) return 2;
    return settings_.sendsOriginal ? 6 : 5;
  }
  void takePartial(const Combiner& owner, std::size_t slot) {
    partial_.clear();
    partial_.push_back(std::move(entries_[slot].key));
    partial_.push_back(owner.partialAt(slot));
    if (!hasTimes_) return;
    partial_.emplace_back(times_[slot].first);
    partial_.emplace_back(times_[slot].last);
    partial_.emplace_back(times_[slot].count);
    if (settings_.sendsOriginal) partial_.push_back(std::move(originals_[slot]));
  }
  void emitAnchored(const Entry& entry) {
    anchors_.clear();
    for (std::uint32_t link = entry.lastLink; link != kNone; link = links_[link].before) {
      std::ranges::copy(context_.held(links_[link].range), std::back_inserter(anchors_));
    }
    context_.emitCombined(settings_.stream, anchors_, entry.from, partial_);
  }
  void emitRun() {
    run_.flush([this](ColumnsView run) { context_.emitCombinedRun(settings_.stream, provenanceOfRun_, run); });
  }

  bool goesApart() const {
    if (settings_.by == Settings::By::Window) return context_.window.mayBeTakenBack;
    return settings_.sendsApart || (settings_.sendsTrackedApart && context_.isTracked());
  }

  std::uint32_t findOrInsert(const Value& key, std::int64_t first, std::int64_t last) {
    std::uint32_t& known = bucketFor(context_.provenance(), last).slots[key];
    if (known == 0) known = insert(key, first, last) + 1;
    return known - 1;
  }
  std::uint32_t findOrInsert(const UnboxedKey& key, std::int64_t first, std::int64_t last) {
    Slots& slots = bucketFor(context_.provenance(), last).slots;
    if (const std::uint32_t* known = slots.findString(key.bytes())) return *known - 1;
    const std::uint32_t slot = insert(key, first, last);
    slots[key.bytes()] = slot + 1;
    return slot;
  }
  [[gnu::noinline]] std::uint32_t insertApart(const Value& key, std::int64_t first, std::int64_t last) {
    context_.noteHolding();
    if (settings_.sendsOriginal) originals_.push_back(context_.original);
    return insert(key, first, last);
  }
  std::uint32_t insert(const Value& key, std::int64_t first, std::int64_t last) {
    entries_.push_back({key, context_.provenance()});
    if (hasTimes_) times_.push_back({first, last, 0});
    return static_cast<std::uint32_t>(entries_.size() - 1);
  }

  [[gnu::noinline]] void link(Entry& entry) {
    const StageContext::AnchorRange range = context_.holdAnchors();
    if (entry.lastLink != kNone && links_[entry.lastLink].range.from == range.from) return;
    links_.push_back({range, entry.lastLink});
    entry.lastLink = static_cast<std::uint32_t>(links_.size() - 1);
  }

  // Times that are a little out of order go back and forth between two panes.
  Bucket& bucketFor(const Provenance& from, std::int64_t time) {
    for (Bucket* bucket : recent_) {
      if (bucket != nullptr && bucket->takes(from, time)) return *bucket;
    }
    return findBucket(from, time);
  }

  [[gnu::noinline]] Bucket& findBucket(const Provenance& from, std::int64_t time) {
    context_.noteHolding();
    const auto [start, end] = settings_.grid ? settings_.grid->paneOf(time) : WindowBounds{time - 1, time};
    const auto [found, isNew] = buckets_.try_emplace(
        BucketId(end, from.life, from.epoch, from.task, from.lane, from.kind), Bucket{from, start, end, {}});
    Bucket& bucket = found->second;
    if (isNew && !spare_.empty()) {
      bucket.slots = std::move(spare_.back());
      spare_.pop_back();
    }
    recent_ = {&bucket, recent_[0]};
    return bucket;
  }

  void recycle(Slots slots) {
    if (spare_.size() == kMostSpare) return;
    slots.clear();
    spare_.push_back(std::move(slots));
  }

  using BucketId =
      std::tuple<std::int64_t, std::uint32_t, std::uint32_t, std::uint16_t, std::uint32_t, Provenance::Kind>;

  const Settings& settings_;
  StageContext& context_;
  const HeldOutput& output_;
  bool hasTimes_;
  RunBuilder run_;
  Provenance provenanceOfRun_;
  ValueList partial_;
  std::array<Bucket*, 2> recent_{};
  std::map<BucketId, Bucket> buckets_;
  std::vector<Slots> spare_;
  std::vector<Entry> entries_;
  std::vector<Times> times_;
  ValueList originals_;
  std::vector<Link> links_;
  std::vector<Tuple> anchors_;
};

Combiner::Combiner(Settings settings) : settings_(std::move(settings)) {}
Combiner::Combiner(const Combiner& other) : settings_(other.settings_) {}
Combiner::~Combiner() = default;

void Combiner::open(StageContext& context) {
  table_ = std::make_unique<Table>(settings_, context);
  context_ = &context;
  if (byKeyAlone_) {
    waitingKeys_.resize(kMostWaiting);
    waitingWords_.resize(kMostWaiting);
  }
  context.addCombiner(*this);
}

[[gnu::flatten]] std::size_t Combiner::slotFor(const Value& key) { return table_->slotFor(key); }
[[gnu::flatten]] std::size_t Combiner::slotFor(const UnboxedKey& key) { return table_->slotFor(key); }

void Combiner::takeWaiting() {
  try {
    mergeWaiting();
  } catch (const FailedException& failure) {
    refuseFailure(failure);
  }
}

void Combiner::takeWaitingOrFlush() {
  takeWaiting();
  if (words_.size() + kMostWaiting > kMostEntries) context_->flush();
}

void Combiner::flushWords() {
  takeWaiting();
  if (keysOfWords_.empty()) return;
  ValueList partials;
  for (std::size_t first = 0; first < keysOfWords_.size(); first += kPartialsInARun) {
    const std::size_t count = std::min(kPartialsInARun, keysOfWords_.size() - first);
    const std::span<const Value> keys(keysOfWords_.data() + first, count);
    partials.resize(count);
    words_.update(keys, [&](std::size_t place, Word word) { partials[place] = partialOf(word); });
    context_->emitCombinedRun(settings_.stream, {}, {keys, partials});
  }
  keysOfWords_.clear();
  words_.clear();
}

void Combiner::flush() {
  flushWords();
  table_->flush(*this);
  clear();
}

void Combiner::refuseFailure(const FailedException& failure) {
  throw Error(
      text::cat("the function of an aggregate cannot fail a tuple, since it holds others too: ", failure.what()));
}

}  // namespace teacup::streams::detail
