#pragma once

#include <teacup/streams/detail/folds.hpp>
#include <teacup/streams/detail/rows.hpp>
#include <teacup/values/value_table.hpp>

namespace teacup {
class WindowGrid;
}

namespace teacup::streams::detail {

/// Aggregates before a shuffle. It emits ("key", "partial") and, if elements have times, ("first", "time",
/// "count").
class Combiner {
 public:
  struct Settings {
    enum class By {
      /// Elements with the same key are combined.
      Key,
      /// They must also lie in the same pane: the stretch of event time between two edges of windows.
      Time,
      /// Each element is a result of a window, and leaves by itself if it may be taken back.
      Window,
      /// Each element leaves by itself, to be counted.
      Nothing,
    };

    std::string stream;
    By by = By::Key;
    std::shared_ptr<const WindowGrid> grid = {};
    /// Each element leaves by itself, since its own time is needed.
    bool sendsApart = false;
    /// It then has what would go to the stream of late tuples.
    bool sendsOriginal = false;
    /// A join sets it, so that each row can be anchored to its own two values alone.
    bool sendsTrackedApart = false;
  };

  explicit Combiner(Settings settings);
  /// The copy is not open.
  Combiner(const Combiner& other);
  Combiner& operator=(const Combiner&) = delete;

  void open(StageContext& context);
  /// Emits in the order in which the keys first came.
  void flush();
  /// Returns the number of keys that it holds for elements without a time, a provenance or a tree.
  std::size_t plainKeys() const { return words_.size(); }

 protected:
  using Word = std::uint64_t;

  ~Combiner();

  /// Returns the number of the element's aggregate. The numbers count up from 0 after each flush, which this may
  /// bring about.
  std::size_t slotFor(const Value& key);

  /// Returns whether the element at hand has no time, no provenance and no tree. An aggregate of such elements that
  /// fits a word can lie beside its key, which saves a cache miss.
  bool isPlain() const {
    return byKeyAlone_ && context_->isForEveryone() && !context_->isTracked() && context_->provenance().life == 0;
  }
  bool takesElement() const { return context_->isForEveryone() || settings_.by == Settings::By::Window; }
  /// Takes the aggregate of one plain element. It waits with a few others, so that their keys are looked up
  /// together.
  [[gnu::always_inline]] void addWord(const Value& key, Word word) {
    if (waiting_ == 0) context_->noteHolding();
    waitingKeys_[waiting_] = key;
    waitingWords_[waiting_] = word;
    ++waiting_;
    if (waiting_ == kMostWaiting) takeWaitingOrFlush();
  }
  /// Puts the waiting words into the table. `merge` is given the word of a key that is there, and the later one.
  template <class Merge>
  void mergeWaitingBy(const Merge& merge) {
    const std::size_t count = std::exchange(waiting_, 0);
    words_.prefetch({waitingKeys_.data(), count});
    for (std::size_t i = 0; i < count; ++i) {
      Word* known = words_.find(waitingKeys_[i]);
      if (known != nullptr) {
        *known = merge(*known, waitingWords_[i]);
      } else {
        insertWord(waitingKeys_[i], waitingWords_[i]);
      }
    }
  }

  [[noreturn]] static void refuseFailure(const FailedException& failure);

 private:
  class Table;

  static constexpr std::size_t kMostWaiting = 128;

  void insertWord(const Value& key, Word word);
  void takeWaiting();
  void takeWaitingOrFlush();
  void flushWords();
  virtual void mergeWaiting() = 0;
  virtual Value partialOf(Word word) const = 0;
  virtual Value partialAt(std::size_t slot) const = 0;
  virtual void clear() = 0;

  Settings settings_;
  bool byKeyAlone_ = settings_.by == Settings::By::Key;
  StageContext* context_ = nullptr;
  std::size_t waiting_ = 0;
  ValueList waitingKeys_;
  std::vector<Word> waitingWords_;
  ValueTable<Word> words_;
  /// These are the keys of the words, in the order in which they came.
  ValueList keysOfWords_;
  std::unique_ptr<Table> table_;
};

template <class Fold, bool kKeyed>
class CombinerOf final : public Combiner {
 public:
  CombinerOf(Settings settings, Fold fold) : Combiner(std::move(settings)), fold_(std::move(fold)) {}

  [[gnu::always_inline]] void operator()(const auto& element) {
    if constexpr (kKeyed) {
      add(keyOf(element.first), element.second);
    } else {
      add({}, element);
    }
  }

 private:
  using Aggregate = typename Fold::Aggregate;
  static constexpr bool kFitsAWord = std::is_arithmetic_v<Aggregate> && sizeof(Aggregate) <= sizeof(Word);

  [[gnu::always_inline]] void add(const Value& key, const auto& value) {
    try {
      if constexpr (kFitsAWord) {
        if (isPlain()) {
          addWord(key, wordOf(fold_.first(value)));
          return;
        }
      }
      if (!takesElement()) return;
      const std::size_t slot = slotFor(key);
      if (slot < cells_.size()) {
        fold_.add(cells_[slot].aggregate, value);
      } else {
        cells_.push_back({fold_.first(value)});
      }
    } catch (const FailedException& failure) {
      refuseFailure(failure);
    }
  }
  void mergeWaiting() override {
    if constexpr (kFitsAWord) {
      mergeWaitingBy([this](Word known, Word later) {
        Aggregate aggregate = aggregateIn(known);
        fold_.merge(aggregate, aggregateIn(later));
        return wordOf(aggregate);
      });
    }
  }

  static Word wordOf(const Aggregate& aggregate) {
    Word word = 0;
    std::memcpy(&word, &aggregate, sizeof aggregate);
    return word;
  }
  static Aggregate aggregateIn(Word word) {
    Aggregate aggregate;
    std::memcpy(&aggregate, &word, sizeof aggregate);
    return aggregate;
  }

  Value partialOf([[maybe_unused]] Word word) const override {
    if constexpr (kFitsAWord) return Value::of(aggregateIn(word));
    return {};
  }
  Value partialAt(std::size_t slot) const override { return encode(cells_.at(slot).aggregate, Form::InTransit); }
  void clear() override { cells_.clear(); }

  Fold fold_;
  std::vector<Cell<Aggregate>> cells_;
};

}  // namespace teacup::streams::detail
