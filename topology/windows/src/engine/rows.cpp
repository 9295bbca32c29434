#include "engine/rows.hpp"

#include "values/value_access.hpp"

namespace teacup {
namespace {

constexpr std::size_t kValuesInAChunk = 4096;
/// A shorter list is stored within the entry of its pane, and so again whenever that changes.
constexpr std::size_t kFewValues = 128;

Value keyOfChunk(std::int64_t number) { return Value::list({kRowsKind, number}); }

}  // namespace

void Rows::keepIn(KeyValueState& state) {
  state_ = &state;
  origins_.keepIn(state);
}

Contents::Slot Rows::start(const Tuple& input, Position position) {
  const Slot slot = lists_.place({});
  lists_[slot].open.reserve(kHeaderSize + input.size());
  add(slot, input, position);
  return slot;
}

std::size_t Rows::add(Slot slot, const Tuple& input, Position position) {
  List& list = lists_[slot];
  const std::size_t width = kHeaderSize + input.size();
  if (list.open.size() + width > kValuesInAChunk) {
    seal(list);
    list.open.reserve(kValuesInAChunk);
  }
  list.open.emplace_back(position.time);
  list.open.emplace_back(position.id);
  list.open.emplace_back(sourceOf(origins_.numberOf(input), input.getSourceTask()));
  list.bytes += width * sizeof(Value);
  for (const Value& value : input.getValues()) {
    list.open.push_back(value);
    list.bytes += ValueAccess::heldBytes(value);
  }
  return list.bytes;
}

void Rows::seal(List& list) {
  if (list.open.empty()) return;
  if (list.open.size() < list.open.capacity() / 4 * 3) list.open.shrink_to_fit();
  list.chunks.push_back({Value(std::move(list.open))});
  list.open = {};
}

void Rows::merge(Slot slot, Slot later) {
  List& list = lists_[slot];
  const List& other = lists_[later];
  for (const Chunk& chunk : other.chunks) list.chunks.push_back({chunk.rows});
  if (list.open.size() + other.open.size() > kValuesInAChunk) seal(list);
  list.open.insert(list.open.end(), other.open.begin(), other.open.end());
  list.bytes += other.bytes;
}

Contents::Slot Rows::copy(Slot slot) {
  const Slot made = lists_.place({});
  merge(made, slot);
  return made;
}

void Rows::drop(Slot slot) {
  for (const Chunk& chunk : lists_[slot].chunks) {
    if (chunk.storedAs) state_->remove(keyOfChunk(*chunk.storedAs));
  }
  lists_.giveBack(slot);
}

Value Rows::save(Slot slot) {
  List& list = lists_[slot];
  if (list.open.size() > kFewValues) seal(list);
  ValueList saved;
  for (Chunk& chunk : list.chunks) {
    if (!chunk.storedAs) {
      chunk.storedAs = nextChunk_;
      ++nextChunk_;
      state_->put(keyOfChunk(*chunk.storedAs), chunk.rows);
    }
    saved.emplace_back(*chunk.storedAs);
  }
  if (!list.open.empty()) saved.emplace_back(list.open);
  return saved;
}

Contents::Slot Rows::load(const Value& saved) {
  List list;
  for (const Value& item : saved.asList()) {
    if (item.is(Value::Type::List)) {
      list.open.insert(list.open.end(), item.asList().begin(), item.asList().end());
      list.bytes += ValueAccess::heldBytes(item);
      continue;
    }
    list.chunks.push_back({state_->get(keyOfChunk(item.asLong())), item.asLong()});
    list.bytes += ValueAccess::heldBytes(list.chunks.back().rows);
    nextChunk_ = std::max(nextChunk_, item.asLong() + 1);
  }
  return lists_.place(std::move(list));
}

std::size_t Rows::countOf(Slot slot) const {
  std::vector<Row> rows;
  appendRows(slot, rows);
  return rows.size();
}

void Rows::appendRows(Slot slot, std::vector<Row>& rows) const {
  for (const Chunk& chunk : lists_[slot].chunks) appendRows(chunk.rows.asList(), rows);
  appendRows(lists_[slot].open, rows);
}

void Rows::appendRows(const ValueList& flat, std::vector<Row>& rows) const {
  const Value* const end = flat.data() + flat.size();
  for (const Value* row = flat.data(); row != end; row += kHeaderSize + origins_.widthOf(originIn(row[kSource]))) {
    rows.push_back({{row[kTime].asLong(), row[kId].asLong()}, row});
  }
}

void Rows::appendTuples(std::span<Row> rows, std::vector<Tuple>& tuples) {
  if (!std::ranges::is_sorted(rows, {}, &Row::position)) std::ranges::sort(rows, {}, &Row::position);
  for (const Row& row : rows) {
    // What the bolt emits can be anchored only to the very tuple that has come.
    if (const Tuple* tracked = held_.empty() ? nullptr : held_.find(row.position.id)) {
      tuples.push_back(*tracked);
      continue;
    }
    const std::size_t origin = originIn(row.values[kSource]);
    const std::span<const Value> values(row.values + kHeaderSize, origins_.widthOf(origin));
    tuples.push_back(origins_.makeTuple(origin, taskIn(row.values[kSource]), values));
  }
}

}  // namespace teacup
