#pragma once

#include "engine/held_inputs.hpp"
#include "windows/origins.hpp"

namespace teacup {

/// The contents of windows that keep their tuples. Each tuple is appended to a flat list of values as a row, and is
/// made a tuple again only when its window fires. A long list is sealed as a chunk, which never changes, so a
/// checkpoint stores each row once and shares its memory.
class Rows final : public Contents {
 public:
  /// A row starts with these, and the tuple's values follow.
  enum Header : std::size_t { kTime, kId, kSource, kHeaderSize };
  static std::int64_t sourceOf(std::size_t origin, int task) {
    return std::int64_t{task} * kOrigins + static_cast<std::int64_t>(origin);
  }
  static std::size_t originIn(const Value& source) {
    return static_cast<std::size_t>(source.asLong() & (kOrigins - 1));
  }
  static int taskIn(const Value& source) { return static_cast<int>(source.asLong() >> kOriginBits); }

  /// A row is valid until its slot changes.
  struct Row {
    Position position;
    const Value* values;
  };

  explicit Rows(const HeldInputs& held) : held_(held) {}

  Slot start(const Tuple& input, Position position) override;
  std::size_t add(Slot slot, const Tuple& input, Position position) override;
  void merge(Slot slot, Slot later) override;
  Slot copy(Slot slot) override;
  void drop(Slot slot) override;
  std::size_t bytesOf(Slot slot) const override { return lists_[slot].bytes; }
  Value save(Slot slot) override;
  Slot load(const Value& saved) override;
  void keepIn(KeyValueState& state);

  std::size_t countOf(Slot slot) const;
  void appendRows(Slot slot, std::vector<Row>& rows) const;
  /// Sorts the rows by their times, and appends their tuples.
  void appendTuples(std::span<Row> rows, std::vector<Tuple>& tuples);
  void recycle(std::vector<Tuple>& tuples) { origins_.recycle(tuples); }

 private:
  static constexpr int kOriginBits = 20;
  static constexpr std::int64_t kOrigins = std::int64_t{1} << kOriginBits;

  struct Chunk {
    Value rows;
    /// It has an entry of its own in the state, under this number.
    std::optional<std::int64_t> storedAs = {};
  };
  struct List {
    std::vector<Chunk> chunks;
    ValueList open;
    std::size_t bytes = 0;
  };

  static void seal(List& list);
  void appendRows(const ValueList& flat, std::vector<Row>& rows) const;

  const HeldInputs& held_;
  Origins origins_;
  SlotPool<List> lists_;
  KeyValueState* state_ = nullptr;
  std::int64_t nextChunk_ = 0;
};

}  // namespace teacup
