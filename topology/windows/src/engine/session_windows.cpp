#include "engine/engine.hpp"

namespace teacup {
namespace {

/// Each cell is a session. One that has fired is spent, and is reopened if an input touches it.
class SessionWindows final : public WindowEngine {
 public:
  SessionWindows(Setup setup, std::int64_t gap) : WindowEngine(std::move(setup)), gap_(gap) {}

  void add(const Tuple& tuple, Times times) override {
    const Position position = nextPosition(times.last);
    Series& series = seriesOf(setup_.owner.keyOf(tuple));
    const bool isIncomplete = hasForgotten(&series, times);
    const WindowBounds own{times.first, times.last + gap_};
    auto met = series.cells.lower_bound(own.start);
    Entry* session = nullptr;
    if (met == series.cells.end() || met->second.start > own.end) {
      session = &insertCell(series, own.end, {own.start, contents_.start(tuple, position)});
    } else {
      session = &unite(series, met, own);
      addToCell(series, *session, tuple, position);
    }
    session->second.isIncomplete |= isIncomplete;
    held_.hold(tuple, position.id, session->second.held);
    if (const auto reopened = series.reopened.find(session->first); reopened != series.reopened.end()) {
      addToReopened(reopened->second, tuple, position);
    }
    series.spentBefore = std::min(series.spentBefore, session->first);
    makeDue(series, session->first);
    held_.ackUnlessHeld(tuple, position.id);
  }

  bool areOpen(const Tuple& tuple, Times times, std::int64_t closedUpTo) const override {
    if (times.first > closedUpTo) return true;
    const Series* series = findSeries(setup_.owner.keyOf(tuple));
    if (series != nullptr) {
      const auto met = series->cells.lower_bound(times.first);
      if (met != series->cells.end() && met->second.start <= times.last + gap_) return met->first > closedUpTo;
    }
    return times.last + gap_ > closedUpTo;
  }
  bool hasForgotten(const Tuple& tuple, Times times) const override {
    return times.first <= forgotten_.latest() && hasForgotten(findSeries(setup_.owner.keyOf(tuple)), times);
  }

 private:
  using Session = Series::Cells::iterator;

  // The forgotten sessions of a key are all before those that it has, so a time within one of those touches none.
  bool hasForgotten(const Series* series, Times times) const {
    if (times.first > forgotten_.latest()) return false;
    if (series != nullptr) {
      const auto met = series->cells.lower_bound(times.first);
      if (met != series->cells.end() && met->second.start <= times.first && !met->second.isIncomplete &&
          (times.last + gap_ <= met->first || met->first > forgotten_.latest())) {
        return false;
      }
    }
    return forgotten_.meets(times.first, times.last + gap_);
  }

  /// Makes one open session of the bounds and of every session from `first` on that they touch.
  Entry& unite(Series& series, Session first, WindowBounds bounds) {
    if (!first->second.isSpent && first->first >= bounds.end) {
      first->second.start = std::min(first->second.start, bounds.start);
      return *first;
    }
    const auto last = std::find_if(first, series.cells.end(),
                                   [&](const Entry& session) { return session.second.start > bounds.end; });
    const auto hasGivenAResult = [&](const Entry& session) {
      return session.second.isSpent || series.reopened.contains(session.first);
    };
    std::optional<Reopened> reopened;
    if (std::any_of(first, last, hasGivenAResult)) reopened.emplace();
    const auto hasFired = [&](const Entry& session) {
      const auto earlier = series.reopened.find(session.first);
      return session.second.isSpent || (earlier != series.reopened.end() && earlier->second.isFurther);
    };
    const bool needsAdded = reopened && (rows_ || setup_.keepsAdded) && std::any_of(first, last, hasFired);

    std::optional<Cell> united;
    std::int64_t end = bounds.end;
    while (first != last) {
      const Session session = first;
      ++first;
      if (reopened) takeHistory(series, *session, needsAdded, *reopened);
      end = std::max(end, session->first);
      Cell cell = extractCell(series, session);
      if (united) {
        absorb(*united, cell);
      } else {
        united = std::move(cell);
      }
    }
    united->start = std::min(united->start, bounds.start);
    united->isSpent = false;
    if (reopened) series.reopened.emplace(end, std::move(*reopened));
    return insertCell(series, end, std::move(*united));
  }

  void absorb(Cell& session, const Cell& later) {
    contents_.merge(session.slot, later.slot);
    contents_.drop(later.slot);
    session.held.insert(session.held.end(), later.held.begin(), later.held.end());
    session.isIncomplete |= later.isIncomplete;
  }

  /// Adds what one session has given so far, and what it has not, to those of the session that it becomes part of.
  void takeHistory(Series& series, const Entry& session, bool needsAdded, Reopened& all) {
    const auto& [end, cell] = session;
    if (cell.isSpent) {
      all.isFurther = true;
      all.replaced.push_back({cell.start, end});
      if (setup_.keepsResults) all.replacedResults.push_back(contents_.copy(cell.slot));
      return;
    }
    Reopened own;
    if (auto earlier = series.reopened.extract(end)) own = std::move(earlier.mapped());
    if (!own.isFurther && needsAdded) own.added = contents_.copy(cell.slot);
    all.isFurther |= own.isFurther;
    all.replaced.insert(all.replaced.end(), own.replaced.begin(), own.replaced.end());
    all.replacedResults.insert(all.replacedResults.end(), own.replacedResults.begin(), own.replacedResults.end());
    all.held.insert(all.held.end(), own.held.begin(), own.held.end());
    if (!all.added) {
      all.added = own.added;
    } else if (own.added) {
      contents_.merge(*all.added, *own.added);
      contents_.drop(*own.added);
    }
  }

  std::pair<std::int64_t, std::int64_t> reachOf(const Series& /*series*/, const Entry& session) const override {
    return {session.second.start, session.first};
  }

  std::int64_t nextDue(const Series& series) const override {
    for (auto session = series.cells.lower_bound(series.spentBefore); session != series.cells.end(); ++session) {
      if (!session->second.isSpent) return session->first;
    }
    return INT64_MAX;
  }

  bool visitOpen(Series& series, const OpenVisitor& visit) const override {
    for (auto session = series.cells.lower_bound(series.spentBefore); session != series.cells.end(); ++session) {
      if (session->second.isSpent) continue;
      const bool goesOn = visit({series.key, WindowBounds{session->second.start, session->first},
                                 [&] { return describeCells(session, std::next(session)); }});
      if (!goesOn) return false;
    }
    return true;
  }

  void fireSession(Series& series, Session session, bool isEarly) {
    const auto reopened = series.reopened.find(session->first);
    const bool isPart = session->second.isIncomplete;
    Firing firing{.key = series.key,
                  .start = session->second.start,
                  .end = session->first,
                  .isFurther = isPart,
                  .isEarly = isEarly,
                  .isPart = isPart};
    fireCells(firing, session, std::next(session), reopened != series.reopened.end() ? &reopened->second : nullptr);
  }

  void fireWindow(Series& series, std::int64_t end) override {
    const Session session = series.cells.find(end);
    fireSession(series, session, false);
    if (auto reopened = series.reopened.extract(end)) dropReopened(reopened.mapped());
    spend(series, *session);
    series.spentBefore = end;
    noteChange(series, *session);
  }

  void fireEarlyResults(Series& series) override {
    for (auto session = series.cells.lower_bound(series.spentBefore); session != series.cells.end(); ++session) {
      Cell& cell = session->second;
      if (cell.isSpent || !cell.hasChangedSinceEarlyResult) continue;
      cell.hasChangedSinceEarlyResult = false;
      fireSession(series, session, true);
      series.reopened[session->first].replaced = {{cell.start, session->first}};
      noteUnsaved(series);
    }
  }

  std::int64_t gap_;
};

}  // namespace

std::unique_ptr<Windows> sessionWindows(WindowEngine::Setup setup, std::int64_t gap) {
  return std::make_unique<SessionWindows>(std::move(setup), gap);
}

}  // namespace teacup
