#pragma once

#include <array>
#include <unordered_map>

#include "groupings/task_chooser.hpp"
#include "values/inline_hash.hpp"

namespace teacup {

/// A grouping by some of a stream's fields.
class KeyGrouping : public TaskChooser {
 public:
  explicit KeyGrouping(Fields key) : key_(std::move(key)) {}

  void prepare(const GroupingContext& context) override {
    for (const std::string& field : key_) indices_.push_back(context.outputFields.fieldIndex(field));
    targets_ = context.targetTasks;
  }

 protected:
  std::vector<std::size_t> indices_;
  std::span<const int> targets_;

 private:
  Fields key_;
};

/// Chooses the task at floorMod(Arrays.deepHashCode(key), tasks), as Storm does.
class FieldsGrouping final : public KeyGrouping {
 public:
  using KeyGrouping::KeyGrouping;

  void prepare(const GroupingContext& context) override {
    KeyGrouping::prepare(context);
    const std::uint64_t count = targets_.size();
    reciprocal_ = UINT64_MAX / count + 1;
    bias_ = ((std::uint64_t{1} << 31) / count + 1) * count;
  }
  [[gnu::always_inline]] std::span<const int> choose(ValuesView values) override {
    std::uint32_t hash = 1;
    if (values.size() == 1 && !indices_.empty()) {
      hash = 31 + java::hash(values[0]);
    } else {
      for (const std::size_t index : indices_) hash = hash * 31 + java::hash(values[index]);
    }
    return {&targets_[indexFor(hash)], 1};
  }
  // The hashes are made a column at a time, so no tuple's work waits for another's.
  void chooseForRun(ColumnsView columns, std::vector<RowReceiver>& chosen) override {
    hashes_.assign(columns.size(), 1);
    for (const std::size_t index : indices_) java::addToHashes(columns.column(index), hashes_.data());
    chosen.resize(columns.size());
    for (std::uint32_t row = 0; row < columns.size(); ++row) chosen[row] = {row, targets_[indexFor(hashes_[row])]};
  }

 private:
  std::size_t indexFor(std::uint32_t hash) const {
    // A multiple of the count makes the hash positive; two multiplications then give the remainder.
    const std::uint64_t positive =
        bias_ + static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(hash)});
    const std::uint64_t fraction = reciprocal_ * positive;
    return static_cast<std::size_t>(static_cast<__uint128_t>(fraction) * targets_.size() >> 64);
  }

  std::uint64_t reciprocal_ = 0;
  std::uint64_t bias_ = 0;
  std::vector<std::uint32_t> hashes_;
};

/// Chooses the less used of the two tasks that Storm derives from the key.
class PartialKeyGrouping final : public KeyGrouping {
 public:
  using KeyGrouping::KeyGrouping;

  std::span<const int> choose(ValuesView values) override {
    // The seed is Arrays.hashCode of the fields' hashes as big-endian bytes or, without fields, of the first
    // value's text.
    std::uint32_t seed = 1;
    if (indices_.empty()) {
      const Value& first = values[0];
      const std::string text = first.is(Value::Type::String) ? std::string(first.asString()) : first.toString();
      for (const char byte : text) seed = seed * 31 + static_cast<std::uint32_t>(static_cast<std::int8_t>(byte));
    }
    for (const std::size_t index : indices_) {
      const std::uint32_t hash = java::hash(values[index]);
      for (int shift = 24; shift >= 0; shift -= 8) {
        seed = seed * 31 + static_cast<std::uint32_t>(static_cast<std::int8_t>(hash >> shift));
      }
    }
    JavaRandom random(static_cast<std::int32_t>(seed));
    const auto count = static_cast<std::uint32_t>(targets_.size());
    const std::uint32_t first = random.nextInt(count);
    std::uint32_t second = random.nextInt(count);
    if (second == first) second = (second + 1) % count;
    const std::uint64_t toFirst = sentTo(first);
    const std::uint32_t lighter = sentTo(second) < toFirst ? second : first;
    ++sentTo(lighter);
    return {&targets_[lighter], 1};
  }

 private:
  /// The generator that java.util.Random specifies.
  class JavaRandom {
   public:
    explicit JavaRandom(std::int64_t seed) : state_(static_cast<std::uint64_t>(seed) ^ kMultiplier) {}
    std::uint32_t nextInt(std::uint32_t bound) {
      while (true) {
        state_ = (state_ * kMultiplier + 11) & ((std::uint64_t{1} << 48) - 1);
        const auto bits = static_cast<std::uint32_t>(state_ >> 17);
        if (std::has_single_bit(bound)) return static_cast<std::uint32_t>(std::uint64_t{bits} * bound >> 31);
        if (bits - bits % bound + (bound - 1) <= INT32_MAX) return bits % bound;
      }
    }

   private:
    static constexpr std::uint64_t kMultiplier = 0x5DEECE66D;
    std::uint64_t state_;
  };

  std::uint64_t& sentTo(std::uint32_t index) {
    return index < sentToFew_.size() ? sentToFew_[index] : sentToMany_[index];
  }

  // Thousands of senders to thousands of tasks must not each keep a count for all.
  std::array<std::uint64_t, 64> sentToFew_{};
  std::unordered_map<std::uint32_t, std::uint64_t> sentToMany_;
};

}  // namespace teacup
