#pragma once

#include <teacup/streams/detail/folds.hpp>
#include <teacup/streams/detail/packed_keys.hpp>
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

  /// Stands for a key that is not yet a Value.
  class UnboxedKey {
   public:
    /// Two keys must have the same `bytes` just if they are equal.
    template <class Key>
    UnboxedKey(const Key& key, std::string_view bytes)
        : bytes_(bytes),
          key_(&key),
          box_([](const void* typed) { return keyOf(*static_cast<const Key*>(typed)); }) {}

    std::string_view bytes() const { return bytes_; }
    operator Value() const { return box_(key_); }

   private:
    std::string_view bytes_;
    const void* key_;
    Value (*box_)(const void*);
  };

  ~Combiner();

  /// Returns the number of the element's aggregate. The numbers count up from 0 after each flush, which this may
  /// bring about.
  std::size_t slotFor(const Value& key);
  std::size_t slotFor(const UnboxedKey& key);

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
  /// Returns null unless the table has the key. No word of a key that it has is waiting, as long as all elements
  /// with that key come this way.
  Word* wordOfLongString(std::string_view key) { return words_.findString(key); }
  /// Puts the waiting words into the table. `merge` is given the word of a key that is there, and the later one.
  template <class Merge>
  void mergeWaitingBy(const Merge& merge) {
    const std::size_t count = std::exchange(waiting_, 0);
    words_.update({waitingKeys_.data(), count}, [&](std::size_t place, Word& word) {
      const bool isNew = words_.size() != keysOfWords_.size();
      if (isNew) [[unlikely]] {
        keysOfWords_.push_back(waitingKeys_[place]);
        word = waitingWords_[place];
      } else {
        word = merge(word, waitingWords_[place]);
      }
    });
  }

  [[noreturn]] static void refuseFailure(const FailedException& failure);

 private:
  class Table;

  static constexpr std::size_t kMostWaiting = 128;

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
    try {
      if constexpr (kKeyed) {
        addByType(element.first, element.second);
      } else {
        addByValue({}, element);
      }
    } catch (const FailedException& failure) {
      refuseFailure(failure);
    }
  }

 private:
  using Aggregate = typename Fold::Aggregate;
  static constexpr bool kFitsAWord = std::is_arithmetic_v<Aggregate> && sizeof(Aggregate) <= sizeof(Word);

  template <class Key>
  [[gnu::always_inline]] void addByType(const Key& key, const auto& value) {
    if constexpr (IsText<Key>) {
      if (key.size() <= Value::kInlineBytes) {
        addByValue(keyOf(key), value);
      } else {
        addByLongString(key, value);
      }
    } else if constexpr (std::is_class_v<Key> && isPackable<Key>()) {
      addToCell(UnboxedKey(key, packer_.pack(key)), value);
    } else {
      addByValue(keyOf(key), value);
    }
  }
  [[gnu::always_inline]] void addByValue(const Value& key, const auto& value) {
    if constexpr (kFitsAWord) {
      if (isPlain()) {
        addWord(key, wordOf(fold_.first(value)));
        return;
      }
    }
    addToCell(key, value);
  }
  void addByLongString(std::string_view key, const auto& value) {
    if constexpr (kFitsAWord) {
      if (isPlain()) {
        const Word later = wordOf(fold_.first(value));
        if (Word* known = wordOfLongString(key)) {
          *known = mergeWords(*known, later);
        } else {
          addWord(key, later);
        }
        return;
      }
    }
    addToCell(UnboxedKey(key, key), value);
  }
  [[gnu::always_inline]] void addToCell(const auto& key, const auto& value) {
    if (!takesElement()) return;
    const std::size_t slot = slotFor(key);
    if (slot < cells_.size()) {
      fold_.add(cells_[slot].aggregate, value);
    } else {
      cells_.push_back({fold_.first(value)});
    }
  }

  void mergeWaiting() override {
    if constexpr (kFitsAWord) mergeWaitingBy([this](Word known, Word later) { return mergeWords(known, later); });
  }
  Word mergeWords(Word known, Word later) {
    Aggregate aggregate = aggregateIn(known);
    fold_.merge(aggregate, aggregateIn(later));
    return wordOf(aggregate);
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
  KeyPacker packer_;
  std::vector<Cell<Aggregate>> cells_;
};

}  // namespace teacup::streams::detail
