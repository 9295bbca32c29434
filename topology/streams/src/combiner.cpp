#include <teacup/streams/detail/combiner.hpp>
#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "panes.hpp"

namespace teacup::streams::detail {

/// The keys of the partial aggregates, and what each stems from.
class Combiner::Table {
 public:
  Table(const Settings& settings, StageContext& context)
      : settings_(settings),
        panes_{settings.length, settings.slide},
        context_(context),
        hasTimes_(settings.by == Settings::By::Time || settings.by == Settings::By::Window) {}

  [[gnu::always_inline]] std::size_t slotFor(const Value& key) {
    if (plain_ != nullptr && !context_.isTracked() && context_.provenance().life == 0) [[likely]] {
      if (const auto found = plain_->find(key); found != plain_->end()) [[likely]]
        return found->second;
    }
    return slotWithOrigin(key);
  }

  template <class PartialAt>
  void flush(const PartialAt& partialAt) {
    for (std::size_t slot = 0; slot < entries_.size(); ++slot) {
      Entry& entry = entries_[slot];
      anchors_.clear();
      for (std::uint32_t link = entry.lastLink; link != kNone; link = links_[link].before)
        std::ranges::copy(context_.held(links_[link].cause), std::back_inserter(anchors_));
      const auto emit = [&](ValuesView values) {
        context_.emitCombined(settings_.stream, anchors_, entry.bucket->from, values);
      };
      hasTimes_ ? emit({std::move(entry.key), partialAt(slot), entry.first, entry.last, entry.count})
                : emit({std::move(entry.key), partialAt(slot)});
    }
    anchors_.clear();
    entries_.clear();
    links_.clear();
    for (auto& entry : buckets_) recycle(std::move(entry.second.slots));
    buckets_.clear();
    recent_ = {};
    plain_ = nullptr;
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;
  static constexpr std::size_t kMostEntries = 1 << 17, kMostBuckets = 1024, kMostSpare = 4;
  using Slots = boost::unordered_flat_map<Value, std::uint32_t, std::hash<Value>>;
  using Provenance = teacup::detail::Provenance;

  /// Elements are combined only within one pane, and one epoch of one source, whose markers say when they are due.
  struct Bucket {
    bool takes(const Provenance& other, std::int64_t time) const {
      return time > start && time <= end && from == other;
    }

    Provenance from;
    std::int64_t start, end;
    Slots slots;
  };
  struct Entry {
    Value key;
    const Bucket* bucket;
    std::int64_t first, last, count = 0;
    std::uint32_t lastLink = kNone;
  };
  /// A partial is anchored to just the inputs that it stems from, so the anchors are no more than the elements.
  struct Link {
    StageContext::Cause cause;
    std::uint32_t before;
  };

  [[gnu::noinline]] std::size_t slotWithOrigin(const Value& key) {
    const bool byWindow = settings_.by == Settings::By::Window;
    const std::int64_t last = byWindow ? context_.window.end : hasTimes_ ? context_.time : 0;
    const std::int64_t first = byWindow ? context_.window.start : last;
    if (entries_.size() >= (settings_.by == Settings::By::Nothing ? 1 : kMostEntries)) context_.flush();
    Bucket& bucket = bucketFor(last);
    const auto [found, isNew] = bucket.slots.try_emplace(key, static_cast<std::uint32_t>(entries_.size()));
    if (isNew) entries_.push_back({key, &bucket, first, last});
    Entry& entry = entries_[found->second];
    entry.first = std::min(entry.first, first);
    entry.last = std::max(entry.last, last);
    ++entry.count;
    if (context_.isTracked()) link(entry);
    return found->second;
  }

  void link(Entry& entry) {
    const StageContext::Cause cause = context_.holdAnchors();
    if (entry.lastLink != kNone && links_[entry.lastLink].cause.from == cause.from) return;
    links_.push_back({cause, entry.lastLink});
    entry.lastLink = static_cast<std::uint32_t>(links_.size() - 1);
  }

  // Times that are a little out of order go back and forth between two panes.
  Bucket& bucketFor(std::int64_t time) {
    for (Bucket* bucket : recent_) {
      if (bucket != nullptr && bucket->takes(context_.provenance(), time)) return *bucket;
    }
    return findBucket(time);
  }

  [[gnu::noinline]] Bucket& findBucket(std::int64_t time) {
    if (buckets_.size() >= kMostBuckets) context_.flush();
    context_.noteHolding();
    const Provenance& from = context_.provenance();
    const std::int64_t end = panes_.paneEnd(time);
    const auto [found, isNew] = buckets_.try_emplace(
        BucketId(end, from.life, from.epoch, from.task, +from.lane, Provenance::Kind(from.kind)),
        Bucket{from, panes_.paneStart(time), end, {}});
    Bucket& bucket = found->second;
    if (isNew && !spare_.empty()) {
      bucket.slots = std::move(spare_.back());
      spare_.pop_back();
    }
    if (settings_.by == Settings::By::Key && from.life == 0) plain_ = &bucket.slots;
    recent_ = {&bucket, recent_[0]};
    return bucket;
  }

  // Clearing a table takes as long as it is large, so one that a burst has left nearly empty goes.
  void recycle(Slots slots) {
    constexpr std::size_t kSmall = 1024, kSparse = 32;
    if (spare_.size() == kMostSpare || slots.bucket_count() > kSmall + kSparse * slots.size()) return;
    slots.clear();
    spare_.push_back(std::move(slots));
  }

  using BucketId = std::tuple<std::int64_t, std::uint64_t, std::uint32_t, std::uint16_t, int, Provenance::Kind>;

  const Settings& settings_;
  Panes panes_;
  StageContext& context_;
  bool hasTimes_;
  Slots* plain_ = nullptr;  // For elements with no time, no provenance and no tree.
  std::array<Bucket*, 2> recent_{};
  std::map<BucketId, Bucket> buckets_;
  std::vector<Slots> spare_;
  std::vector<Entry> entries_;
  std::vector<Link> links_;
  std::vector<Tuple> anchors_;
};

Combiner::Combiner(Settings settings) : settings_(std::move(settings)) {}
Combiner::Combiner(const Combiner& other) : settings_(other.settings_) {}
Combiner::~Combiner() = default;

void Combiner::open(StageContext& context) {
  table_ = std::make_unique<Table>(settings_, context);
  context.enlist(*this);
}

std::size_t Combiner::slotFor(const Value& key) { return table_->slotFor(key); }

void Combiner::flush() {
  table_->flush([this](std::size_t slot) { return partialAt(slot); });
  clear();
}

void Combiner::refuseFailure(const FailedException& failure) {
  throw Error(
      text::cat("the function of an aggregate cannot fail a tuple, since it holds others too: ", failure.what()));
}

}  // namespace teacup::streams::detail
