#include "engine/engine.hpp"

#include <teacup/text.hpp>

#include <set>

namespace teacup {
namespace {

/// This is roughly what a cell costs beside its contents, with its share of a series.
constexpr std::size_t kBytesOfACell = 256;
constexpr std::size_t kManyKeys = 256;

}  // namespace

WindowEngine::WindowEngine(Setup setup)
    : setup_(std::move(setup)),
      held_(setup_.owner),
      rows_(setup_.aggregates ? nullptr : std::make_unique<Rows>(held_)),
      contents_(rows_ ? *rows_ : *setup_.aggregates) {}

Series& WindowEngine::seriesOf(Value key) {
  const auto found = series_.find(key);
  if (found != series_.end()) return *found->second;
  auto series = std::make_unique<Series>(Series{key});
  return *series_.emplace(std::move(key), std::move(series)).first->second;
}

const Series* WindowEngine::findSeries(const Value& key) const {
  const auto found = series_.find(key);
  return found != series_.end() ? found->second.get() : nullptr;
}

void WindowEngine::unlist(Series& series) {
  --series.listings;
  if (series.listings != 0 || !series.cells.empty()) return;
  if (series.isStored) state_->remove(keyOfSeries(series.key));
  if (series.placeAmongUnsaved) {
    unsaved_.back()->placeAmongUnsaved = series.placeAmongUnsaved;
    unsaved_[*series.placeAmongUnsaved] = unsaved_.back();
    unsaved_.pop_back();
  }
  series_.erase(series_.find(series.key));
}

void WindowEngine::makeDue(Series& series, std::int64_t end) {
  if (end >= series.dueAt) return;
  if (series.dueAt == INT64_MAX) ++dueSeries_;
  series.dueAt = end;
  due_[end].push_back(&series);
  ++series.listings;
}

void WindowEngine::advanceTo(std::int64_t time) {
  while (!due_.empty() && due_.begin()->first <= time) {
    const std::int64_t end = due_.begin()->first;
    std::vector<Series*> listed = std::move(due_.begin()->second);
    due_.erase(due_.begin());
    if (setup_.sortsKeys) std::ranges::sort(listed, {}, &Series::key);
    firesForTheLastTime_ = listed.size() > kManyKeys && end <= setup_.owner.forgetsAtOnceUpTo();
    for (Series* series : listed) {
      if (series->dueAt == end) {
        series->dueAt = INT64_MAX;
        --dueSeries_;
        // A session may have grown since it was listed.
        if (nextDue(*series) == end) fireWindow(*series, end);
        makeDue(*series, nextDue(*series));
      }
      unlist(*series);
    }
    if (firesForTheLastTime_) forgotten_.add(end, end);
    firesForTheLastTime_ = false;
  }
}

void WindowEngine::fireEarly() {
  std::vector<Series*> listed;
  listed.swap(awaitingEarlyResults_);
  if (setup_.sortsKeys) std::ranges::sort(listed, {}, &Series::key);
  for (Series* series : listed) {
    series->awaitsEarlyResult = false;
    fireEarlyResults(*series);
    unlist(*series);
  }
}

void WindowEngine::account(Cell& cell, std::size_t bytes) {
  bytes_ += bytes - cell.bytes;
  if (cell.isSpent) spentBytes_ += bytes - cell.bytes;
  cell.bytes = bytes;
}

WindowEngine::Entry& WindowEngine::insertCell(Series& series, std::int64_t end, Cell cell) {
  cell.bytes = 0;
  Entry& entry = *series.cells.emplace_hint(series.cells.end(), end, std::move(cell));
  account(entry.second, kBytesOfACell + contents_.bytesOf(entry.second.slot));
  noteChange(series, entry);
  return entry;
}

void WindowEngine::addToCell(Series& series, Entry& cell, const Tuple& input, Position position) {
  account(cell.second, kBytesOfACell + contents_.add(cell.second.slot, input, position));
  noteChange(series, cell);
}

Cell WindowEngine::extractCell(Series& series, Series::Cells::iterator cell) {
  if (series.recent == &*cell) series.recent = nullptr;
  if (cell->second.isStored) state_->remove(keyOfCell(cell->first, series.key));
  account(cell->second, 0);
  Cell taken = std::move(cell->second);
  series.cells.erase(cell);
  taken.isStored = false;
  taken.isUnsaved = false;
  return taken;
}

void WindowEngine::noteChange(Series& series, Entry& cell) {
  if (setup_.hasEarlyResults) {
    cell.second.hasChangedSinceEarlyResult = true;
    if (!series.awaitsEarlyResult) {
      series.awaitsEarlyResult = true;
      awaitingEarlyResults_.push_back(&series);
      ++series.listings;
    }
  }
  if (state_ == nullptr || cell.second.isUnsaved) return;
  cell.second.isUnsaved = true;
  series.unsavedEnds.push_back(cell.first);
  noteUnsaved(series);
}

void WindowEngine::noteUnsaved(Series& series) {
  if (state_ == nullptr || series.placeAmongUnsaved) return;
  series.placeAmongUnsaved = unsaved_.size();
  unsaved_.push_back(&series);
}

void WindowEngine::spend(Series& series, Entry& cell) {
  held_.release(cell.second.held);
  if (cell.second.isSpent) return;
  cell.second.isSpent = true;
  spentBytes_ += cell.second.bytes;
  spent_[reachOf(series, cell).second].push_back(&series);
  ++series.listings;
}

void WindowEngine::addToReopened(Reopened& window, const Tuple& input, Position position) {
  held_.hold(input, position.id, window.held);
  if (!window.isFurther || !(rows_ || setup_.keepsAdded)) return;
  if (window.added) {
    contents_.add(*window.added, input, position);
  } else {
    window.added = contents_.start(input, position);
  }
}

void WindowEngine::dropReopened(Reopened& window) {
  held_.release(window.held);
  if (window.added) contents_.drop(*window.added);
  for (const Slot result : window.replacedResults) contents_.drop(result);
}

void WindowEngine::forget(std::int64_t closedUpTo, std::size_t bytes) {
  const std::int64_t upTo = mayForgetUpTo(closedUpTo);
  while (!spent_.empty() && spent_.begin()->first <= upTo && (spentBytes_ > bytes || bytes == 0)) {
    const auto listed = spent_.extract(spent_.begin());
    for (Series* series : listed.mapped()) {
      forgetCells(*series, listed.key());
      unlist(*series);
    }
  }
}

void WindowEngine::forgetCells(Series& series, std::int64_t end) {
  while (!series.cells.empty() && series.cells.begin()->second.isSpent) {
    const auto [first, last] = reachOf(series, *series.cells.begin());
    if (last > end) return;
    forgotten_.add(first, last);
    contents_.drop(extractCell(series, series.cells.begin()).slot);
  }
}

void WindowEngine::clear() {
  for (const Lists* lists : {&due_, &spent_}) {
    for (const auto& [end, listed] : *lists) {
      for (Series* series : listed) {
        while (!series->cells.empty()) {
          Cell cell = extractCell(*series, series->cells.begin());
          held_.release(cell.held);
          contents_.drop(cell.slot);
        }
        unlist(*series);
      }
    }
  }
  due_.clear();
  spent_.clear();
  dueSeries_ = 0;
}

std::size_t WindowEngine::bytes() const { return bytes_ + held_.size() * sizeof(detail::TupleData); }

void WindowEngine::forEachOpen(const OpenVisitor& visit) const {
  // A series may be in one list twice.
  std::set<const Series*> visited;
  for (const auto& [end, listed] : due_) {
    for (Series* series : listed) {
      if (series->dueAt != end || !visited.insert(series).second) continue;
      const bool goesOn = visitOpen(*series, visit);
      if (!goesOn) return;
    }
  }
}

Value WindowEngine::describeCells(Series::Cells::iterator first, Series::Cells::iterator last) const {
  if (rows_) {
    std::size_t tuples = 0;
    for (auto cell = first; cell != last; ++cell) tuples += rows_->countOf(cell->second.slot);
    return text::count(tuples, "tuple");
  }
  ValueList aggregates;
  for (auto cell = first; cell != last; ++cell) aggregates.push_back(contents_.save(cell->second.slot));
  if (aggregates.size() == 1) return aggregates.front();
  return ValueMap{{"panes", std::move(aggregates)}};
}

Contents::Slot WindowEngine::mergeCells(Series::Cells::iterator first, Series::Cells::iterator last) {
  const Slot merged = contents_.copy(first->second.slot);
  for (++first; first != last; ++first) contents_.merge(merged, first->second.slot);
  return merged;
}

void WindowEngine::fireCells(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
                             const Reopened* reopened) {
  if (reopened != nullptr) {
    firing.isFurther |= reopened->isFurther;
    firing.replaced = reopened->replaced;
    firing.replacedResults = reopened->replacedResults;
    if (!rows_) firing.added = reopened->added;
  }
  std::optional<Slot> merged;
  if (rows_) {
    gatherTuples(firing, first, last, reopened);
  } else if (first == last) {
    firing.aggregate = firing.added;
  } else if (std::next(first) == last) {
    firing.aggregate = first->second.slot;
  } else {
    merged = mergeCells(first, last);
    firing.aggregate = merged;
  }
  deliver(firing, first, last, reopened);
  if (merged) contents_.drop(*merged);
}

void WindowEngine::gatherTuples(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
                                const Reopened* reopened) {
  rowsOfFiring_.clear();
  for (auto cell = first; cell != last; ++cell) rows_->appendRows(cell->second.slot, rowsOfFiring_);
  std::vector<Rows::Row> added;
  if (reopened != nullptr && reopened->added) {
    rows_->appendRows(*reopened->added, added);
    const auto idOf = [](const Rows::Row& row) { return row.position.id; };
    std::ranges::sort(added, {}, idOf);
    std::erase_if(rowsOfFiring_,
                  [&](const Rows::Row& row) { return std::ranges::binary_search(added, idOf(row), {}, idOf); });
  }
  rows_->appendTuples(rowsOfFiring_, tuplesOfFiring_);
  rows_->appendTuples(added, tuplesOfFiring_);
  firing.tuples = tuplesOfFiring_;
  firing.freshCount = reopened != nullptr && reopened->isFurther ? added.size() : tuplesOfFiring_.size();
}

void WindowEngine::deliver(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
                           const Reopened* reopened) {
  // A bolt that does not emit must not pay for the length of the window.
  HeldInputs::Ids ids;
  bool hasGathered = false;
  const auto anchors = [&]() -> Anchors {
    if (hasGathered) return anchorsOfFiring_;
    hasGathered = true;
    if (reopened != nullptr) ids = reopened->held;
    for (auto cell = first; cell != last; ++cell)
      ids.insert(ids.end(), cell->second.held.begin(), cell->second.held.end());
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    for (const std::int64_t id : ids) {
      if (const Tuple* input = held_.find(id)) anchorsOfFiring_.push_back(*input);
    }
    return anchorsOfFiring_;
  };
  if (!held_.empty()) firing.findAnchors = std::cref(anchors);
  firing.isLast = firesForTheLastTime_ && !firing.isFurther;
  setup_.owner.fire(firing);
  if (rows_) rows_->recycle(tuplesOfFiring_);
  anchorsOfFiring_.clear();
}

}  // namespace teacup
