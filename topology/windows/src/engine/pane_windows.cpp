#include "engine/engine.hpp"
#include "engine/sliding_aggregate.hpp"

namespace teacup {
namespace {

/// The tuples of a key's last sliding window, from `head` on, in the order of their times.
struct SlidingTuples final : SlidingCache {
  std::vector<Tuple> tuples;
  std::vector<std::int64_t> times;
  std::size_t head = 0;
};

/// Tumbling, sliding and calendar windows. A key's windows take their turns in the order of their ends, and one
/// that gets an input after its turn is reopened.
class PaneWindows final : public WindowEngine {
 public:
  PaneWindows(Setup setup, const WindowGrid& grid) : WindowEngine(std::move(setup)), grid_(grid) {}

  void add(const Tuple& tuple, Times times) override {
    const Position position = nextPosition(times.last);
    if (times.last <= place_.pane.start || times.last > place_.pane.end) place_ = placeOf(times.last);
    if (place_.firstEnd <= place_.lastEnd) addToWindows(seriesOf(setup_.owner.keyOf(tuple)), tuple, position);
    held_.ackUnlessHeld(tuple, position.id);
  }

  bool areOpen(const Tuple& /*tuple*/, Times times, std::int64_t closedUpTo) const override {
    const std::int64_t firstEnd = grid_.firstEnd(times.last);
    return firstEnd > closedUpTo || firstEnd > grid_.lastEnd(times.last);
  }
  bool hasForgotten(const Tuple& /*tuple*/, Times times) const override {
    if (times.last > forgotten_.latest()) return false;
    const Place place = placeOf(times.last);
    return place.firstEnd <= place.lastEnd && forgotten_.meets(place.firstEnd, place.lastEnd);
  }

 private:
  using Pane = Series::Cells::iterator;
  /// A pane between two windows that do not touch has a last end before its first.
  struct Place {
    WindowBounds pane;
    std::int64_t firstEnd;
    std::int64_t lastEnd;
  };

  Place placeOf(std::int64_t time) const {
    const WindowBounds pane = grid_.paneOf(time);
    return {pane, grid_.firstEnd(time), grid_.lastEnd(time)};
  }

  void addToWindows(Series& series, const Tuple& tuple, Position position) {
    if (series.cells.empty()) series.hasWholeWindows = grid_.overlaps() && !contents_.canMerge();
    if (place_.firstEnd <= series.firedUpTo) reopen(series, tuple, position);
    if (!series.hasWholeWindows) {
      addToCellAt(series, place_, tuple, position);
      return;
    }
    for (std::int64_t end = place_.firstEnd; end <= place_.lastEnd; end = grid_.nextEnd(end)) {
      addToCellAt(series, {{grid_.startOf(end), end}, end, end}, tuple, position);
    }
  }

  void addToCellAt(Series& series, const Place& place, const Tuple& tuple, Position position) {
    if (series.recent == nullptr || series.recent->first != place.pane.end) {
      const auto found = series.cells.find(place.pane.end);
      series.recent = found != series.cells.end() ? &*found : nullptr;
    }
    if (series.recent != nullptr) {
      addToCell(series, *series.recent, tuple, position);
    } else {
      series.recent = &insertCell(series, place.pane.end, {place.pane.start, contents_.start(tuple, position)});
      if (place.lastEnd <= series.firedUpTo) {
        spend(series, *series.recent);
      } else {
        makeDue(series, place.firstEnd > series.firedUpTo ? place.firstEnd : grid_.nextEnd(series.firedUpTo));
      }
    }
    if (!series.recent->second.isSpent) held_.hold(tuple, position.id, series.recent->second.held);
  }

  /// It must be called before the tuple goes into its cell.
  void reopen(Series& series, const Tuple& tuple, Position position) {
    const std::int64_t lastEnd = std::min(place_.lastEnd, series.firedUpTo);
    for (std::int64_t end = place_.firstEnd; end <= lastEnd; end = grid_.nextEnd(end)) {
      const auto [entry, isNew] = series.reopened.try_emplace(end);
      Reopened& window = entry->second;
      const auto [first, last] = cellsOf(series, end);
      if (isNew && first != last) {
        window.isFurther = true;
        window.replaced.push_back(grid_.boundsOf(end));
        if (setup_.keepsResults) window.replacedResults.push_back(mergeCells(first, last));
      }
      addToReopened(window, tuple, position);
    }
    series.sliding.reset();
    makeDue(series, place_.firstEnd);
    noteUnsaved(series);
  }

  std::pair<Pane, Pane> cellsOf(Series& series, std::int64_t end) const {
    if (series.hasWholeWindows || !grid_.overlaps()) return series.cells.equal_range(end);
    return {series.cells.upper_bound(grid_.startOf(end)), series.cells.upper_bound(end)};
  }

  std::pair<std::int64_t, std::int64_t> reachOf(const Series& series, const Entry& cell) const override {
    if (series.hasWholeWindows || !grid_.overlaps()) return {cell.first, cell.first};
    return {grid_.firstEnd(cell.first), grid_.lastEnd(cell.first)};
  }

  // The next window will tell which tuples of the last one have expired.
  std::int64_t mayForgetUpTo(std::int64_t closedUpTo) const override {
    return rows_ && latestTurn_ != kNoTime ? std::min(closedUpTo, latestTurn_ - 1) : closedUpTo;
  }

  std::int64_t nextTurn(const Series& series) const {
    if (series.cells.empty() || (series.firedUpTo != kNoTime && series.cells.rbegin()->second.isSpent))
      return INT64_MAX;
    if (series.hasWholeWindows || !grid_.overlaps()) return series.cells.upper_bound(series.firedUpTo)->first;
    if (series.firedUpTo == kNoTime) return grid_.firstEnd(series.cells.begin()->first);
    const std::int64_t next = grid_.nextEnd(series.firedUpTo);
    // The window at `next` may be empty, but most are not.

    if (series.cells.rbegin()->first <= next) return next;
    const std::int64_t firstPaneEnd = series.cells.upper_bound(grid_.startOf(next))->first;
    return firstPaneEnd <= next ? next : grid_.firstEnd(firstPaneEnd);
  }
  std::int64_t nextDue(const Series& series) const override {
    return series.reopened.empty() ? nextTurn(series) : std::min(series.reopened.begin()->first, nextTurn(series));
  }

  bool visitOpen(Series& series, const OpenVisitor& visit) const override {
    const auto visitWindow = [&](std::int64_t end) {
      const std::pair<Pane, Pane> cells = cellsOf(series, end);
      return visit({series.key, grid_.boundsOf(end), [&] { return describeCells(cells.first, cells.second); }});
    };
    for (const auto& entry : series.reopened) {
      const bool goesOn = visitWindow(entry.first);
      if (!goesOn) return false;
    }
    std::int64_t doneUpTo = series.firedUpTo;
    for (const Entry& cell : series.cells) {
      const auto [firstEnd, lastEnd] = reachOf(series, cell);
      for (std::int64_t end = firstEnd > doneUpTo ? firstEnd : grid_.nextEnd(doneUpTo); end <= lastEnd;
           end = grid_.nextEnd(end)) {
        const bool goesOn = visitWindow(end);
        if (!goesOn) return false;
      }
      doneUpTo = std::max(doneUpTo, lastEnd);
    }
    return true;
  }

  Firing firingOf(const Series& series, std::int64_t end) const {
    const WindowBounds bounds = grid_.boundsOf(end);
    const bool isPart = end <= forgotten_.latest() && forgotten_.meets(end, end);
    return {.key = series.key, .start = bounds.start, .end = bounds.end, .isFurther = isPart, .isPart = isPart};
  }

  void fireWindow(Series& series, std::int64_t end) override {
    Firing firing = firingOf(series, end);
    auto [first, last] = cellsOf(series, end);
    noteUnsaved(series);
    if (auto reopened = series.reopened.extract(end)) {
      fireCells(firing, first, last, &reopened.mapped());
      dropReopened(reopened.mapped());
      return;
    }
    if (rows_) {
      fireTuples(series, firing, first, last, end);
    } else {
      fireAggregate(series, firing, first, last);
    }
    series.firedUpTo = end;
    latestTurn_ = std::max(latestTurn_, end);
    const bool panesAreShared = grid_.overlaps() && !series.hasWholeWindows;
    const std::int64_t nextStart = panesAreShared ? grid_.startOf(grid_.nextEnd(end)) : end;
    for (; first != last && first->first <= nextStart; ++first) spend(series, *first);
    if (first == last) series.sliding.reset();
  }

  void fireAggregate(Series& series, Firing& firing, Pane first, Pane last) {
    std::optional<Slot> whole;
    if (series.sliding || std::next(first) != last) {
      if (!series.sliding) series.sliding = std::make_unique<SlidingAggregate>(contents_);
      whole = static_cast<SlidingAggregate&>(*series.sliding).slideTo(first, last);
    }
    if (!whole) {
      fireCells(firing, first, last, nullptr);
      return;
    }
    firing.aggregate = whole;
    deliver(firing, first, last, nullptr);
    contents_.drop(*whole);
  }

  void fireTuples(Series& series, Firing& firing, Pane first, Pane last, std::int64_t end) {
    // A key whose window has emptied is forgotten, with its expired tuples.
    if (setup_.isKeyed && series.shown.end != kNoTime && grid_.nextEnd(series.shown.end) != end) series.shown = {};
    const std::int64_t start = grid_.startOf(end);
    if (series.sliding) {
      slideTuples(series, firing, first, last, start);
    } else {
      gatherAndFireTuples(series, firing, first, last, start);
    }
    series.shown = {start, end, nextId_};
  }

  void gatherAndFireTuples(Series& series, Firing& firing, Pane first, Pane last, std::int64_t start) {
    std::vector<Rows::Row>& rows = rowsOfFiring_;
    rows.clear();
    for (auto pane = first; pane != last; ++pane) rows_->appendRows(pane->second.slot, rows);
    const auto wasShown = [&series](const Rows::Row& row) { return series.shown.holds(row.position); };
    const auto firstNew =
        series.shown.end > start ? std::partition(rows.begin(), rows.end(), wasShown) : rows.begin();
    rows_->appendTuples({rows.begin(), firstNew}, tuplesOfFiring_);
    rows_->appendTuples({firstNew, rows.end()}, tuplesOfFiring_);
    firing.tuples = tuplesOfFiring_;
    firing.freshCount = static_cast<std::size_t>(rows.end() - firstNew);

    std::optional<std::vector<Tuple>> expired;
    const auto findExpired = [&]() -> std::span<const Tuple> {
      if (!expired) expired = expiredTuples(series, start);
      return *expired;
    };
    firing.findExpired = std::cref(findExpired);
    if (grid_.overlaps() && std::ranges::is_sorted(rows, {}, &Rows::Row::position)) {
      auto cache = std::make_unique<SlidingTuples>();
      cache->tuples = tuplesOfFiring_;
      for (const Rows::Row& row : rows) cache->times.push_back(row.position.time);
      series.sliding = std::move(cache);
    }
    deliver(firing, first, last, nullptr);
  }

  std::vector<Tuple> expiredTuples(const Series& series, std::int64_t start) const {
    std::vector<Rows::Row> rows;
    const auto last = series.cells.upper_bound(std::min(start, series.shown.end));
    for (auto pane = series.cells.upper_bound(series.shown.start); pane != last; ++pane) {
      rows_->appendRows(pane->second.slot, rows);
    }
    std::erase_if(rows, [&series](const Rows::Row& row) { return !series.shown.holds(row.position); });
    std::vector<Tuple> tuples;
    rows_->appendTuples(rows, tuples);
    return tuples;
  }

  void slideTuples(Series& series, Firing& firing, Pane first, Pane last, std::int64_t start) {
    auto& cache = static_cast<SlidingTuples&>(*series.sliding);
    rowsOfFiring_.clear();
    for (auto pane = series.cells.upper_bound(series.shown.end); pane != last; ++pane) {
      rows_->appendRows(pane->second.slot, rowsOfFiring_);
    }
    rows_->appendTuples(rowsOfFiring_, cache.tuples);
    for (const Rows::Row& row : rowsOfFiring_) cache.times.push_back(row.position.time);

    const std::size_t firstExpired = cache.head;
    while (cache.times[cache.head] <= start) ++cache.head;
    firing.expired = std::span(cache.tuples).subspan(firstExpired, cache.head - firstExpired);
    firing.tuples = std::span(cache.tuples).subspan(cache.head);
    firing.freshCount = rowsOfFiring_.size();
    deliver(firing, first, last, nullptr);

    if (cache.head < firing.tuples.size()) return;
    const auto spent = static_cast<std::ptrdiff_t>(cache.head);
    cache.tuples.erase(cache.tuples.begin(), cache.tuples.begin() + spent);
    cache.times.erase(cache.times.begin(), cache.times.begin() + spent);
    cache.head = 0;
  }

  void fireEarlyResults(Series& series) override {
    std::int64_t doneUpTo = kNoTime;
    for (Entry& cell : series.cells) {
      if (!cell.second.hasChangedSinceEarlyResult) continue;
      cell.second.hasChangedSinceEarlyResult = false;
      const auto [firstEnd, lastEnd] = reachOf(series, cell);
      for (std::int64_t end = firstEnd > doneUpTo ? firstEnd : grid_.nextEnd(doneUpTo); end <= lastEnd;
           end = grid_.nextEnd(end)) {
        if (end <= series.firedUpTo && !series.reopened.contains(end)) continue;
        Firing firing = firingOf(series, end);
        firing.isEarly = true;
        const auto [first, last] = cellsOf(series, end);
        fireCells(firing, first, last, nullptr);
      }
      doneUpTo = lastEnd;
    }
  }

  WindowGrid grid_;
  /// This is the place of the last input.
  Place place_{{INT64_MAX, INT64_MAX}, 0, 0};
  std::int64_t latestTurn_ = kNoTime;
};

}  // namespace

std::unique_ptr<Windows> paneWindows(WindowEngine::Setup setup, const WindowGrid& grid) {
  return std::make_unique<PaneWindows>(std::move(setup), grid);
}

}  // namespace teacup
